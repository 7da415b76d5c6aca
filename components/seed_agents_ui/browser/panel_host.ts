/** The host's side of the panel: its iframe, and the messages to and from it. */
import { readPage } from "./page_context";
import type { HostMessage, PageContext } from "./panel_messages";

const LOOK_EVERY_MS = 250;

type PanelOptions = {
  url: string;
  /** Laid over what the page says of itself. */
  context?(): PageContext;
  onClose(): void;
  onReady?(): void;
};

/** The caller puts `frame` in the page. Nothing is read from the page until `setActive(true)`. */
export function connectPanel({ url, context, onClose, onReady }: PanelOptions) {
  const { origin } = new URL(url, location.href);
  const frame = document.createElement("iframe");
  frame.title = "Assistant";
  frame.allow = "clipboard-write";
  frame.referrerPolicy = "origin";
  frame.src = url;
  let isReady = false;
  let wantsFocus = false;
  let lastSent = "";
  let timer: number | undefined;

  const post = (message: HostMessage) => frame.contentWindow?.postMessage(message, origin);

  function refresh() {
    if (!isReady || !timer) return;
    const now = JSON.stringify({ ...readPage(), ...context?.() });
    if (now !== lastSent) post({ seedAgents: "context", context: JSON.parse(now) });
    lastSent = now;
  }

  function focus() {
    wantsFocus = !isReady;
    frame.focus();
    if (isReady) post({ seedAgents: "focus" });
  }

  /** It looks on a timer: no event tells of every route, title and meta tag, and `history` is not ours to patch. */
  function setActive(active: boolean) {
    clearInterval(timer);
    timer = active ? setInterval(refresh, LOOK_EVERY_MS) : undefined;
    wantsFocus &&= active;
    refresh();
  }

  function hear({ source, origin: from, data }: MessageEvent) {
    if (!source || source !== frame.contentWindow || from !== origin) return;
    if (data?.seedAgents === "close") onClose();
    if (data?.seedAgents !== "ready") return;
    isReady = true;
    lastSent = "";
    onReady?.();
    refresh();
    if (wantsFocus) focus();
  }

  addEventListener("message", hear);
  // The window loses focus as someone turns to the panel, so what they send is never a tick behind.
  addEventListener("blur", refresh);

  function dispose() {
    setActive(false);
    removeEventListener("message", hear);
    removeEventListener("blur", refresh);
    frame.remove();
  }

  return { frame, setActive, focus, refresh, dispose };
}
