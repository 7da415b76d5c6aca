/** The panel's end of its link to the page around it. It outlives the panel's own changes of route. */

import { useSyncExternalStore } from "react";
import { describe } from "./context_lines";
import { isTouchScreen } from "./keys";
import { listeners } from "./listeners";
import type { FrameMessage } from "./panel_messages";

const LEFT_OUT = "context-left-out";

export const isFramed = () => parent !== window;
/** These say nothing, and the host's origin is not known before its first message. */
export const tellHost = (message: FrameMessage) => isFramed() && parent.postMessage(message, "*");

const NO_PAGE = { ...describe({}), isLeftOut: false };
let page = NO_PAGE;
let hostOrigin: string | undefined;
let isListening = false;
const { subscribe, notify } = listeners();

function update(change: Partial<typeof page>) {
  page = { ...page, ...change };
  notify();
}

function takeFocus() {
  const field = isTouchScreen() ? null : ".sa-composer :is([role=textbox], textarea)";
  const candidates = [field, ".sa-panel :is(a, button)"].flatMap((selector) =>
    selector ? [...document.querySelectorAll<HTMLElement>(selector)] : [],
  );
  window.focus();
  candidates.find((each) => each.offsetParent)?.focus();
}

/** `frame-ancestors` has already decided who the parent may be. */
function hear({ source, origin, data }: MessageEvent) {
  if (source !== parent) return;
  hostOrigin ??= origin;
  if (origin !== hostOrigin) return;
  if (data?.seedAgents === "focus") takeFocus();
  if (data?.seedAgents === "context" && data.context instanceof Object) update(describe(data.context));
}

export function listenToHost() {
  if (isListening || !isFramed()) return;
  isListening = true;
  update({ isLeftOut: Boolean(sessionStorage.getItem(LEFT_OUT)) });
  addEventListener("message", hear);
  tellHost({ seedAgents: "ready" });
}

export function leaveOut(isLeftOut: boolean) {
  sessionStorage.setItem(LEFT_OUT, isLeftOut ? "yes" : "");
  update({ isLeftOut });
}

export const linesToSend = () => (page.isLeftOut ? [] : page.lines);

/** The origin of the page around the frame, as the browser vouches for it. Empty until that page has spoken. */
export const useHostOrigin = () =>
  useSyncExternalStore(
    subscribe,
    () => (isFramed() ? (hostOrigin ?? "") : location.origin),
    () => "",
  );

export const usePage = () =>
  useSyncExternalStore(
    subscribe,
    () => page,
    () => NO_PAGE,
  );
