/** The script tag that puts the panel on any page. It is bundled on its own, and served as /embed.js. */
import styles from "./embed.css" with { type: "text" };
import { seedDocument, selectedText } from "./page_context";
import { connectPanel } from "./panel_host";
import type { PageContext } from "./panel_messages";

/** Given by the route that serves this. */
declare const LISTED_ORIGINS: string[];

const NARROW = "(max-width: 640px), (max-height: 480px)";
const PATIENCE_MS = 15_000;
const SVG = "http://www.w3.org/2000/svg";
const CHAT =
  "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-7l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 9h8M8 12.5h5";
const DOWN = "m6 9 6 6 6-6";
const BACK = "m14 6-6 6 6 6";

// Nothing here parses HTML or writes an inline style, which a host's policy may forbid.
function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  name: string,
  ...inside: (Node | string)[]
) {
  const made = document.createElement(tag);
  made.className = name;
  made.append(...inside);
  return made;
}

function icon(shape: string) {
  const svg = document.createElementNS(SVG, "svg");
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", shape);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}

function panelAddress({ src, dataset }: HTMLScriptElement) {
  const url = new URL("/hm/agents/panel", src);
  const agent = dataset.agent?.trim();
  const space = dataset.space?.trim() || (!agent && /^hm:\/\/([^/?#]+)/.exec(seedDocument() ?? "")?.[1]);
  if (space) url.searchParams.set("space", space);
  if (agent) url.searchParams.set("agent", agent);
  return url.href;
}

function embed(script: HTMLScriptElement) {
  const label = script.dataset.label?.trim() || "Assistant";
  const launcher = element("button", "launcher", icon(CHAT), icon(DOWN));
  const back = element("button", "back", icon(BACK), "Back to page");
  const status = element("p", "status");
  const dialog = element("dialog", "panel", back, status);
  const host = document.createElement("seed-agents");
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  const narrow = matchMedia(NARROW);
  let panel: ReturnType<typeof connectPanel> | undefined;
  let given: PageContext = {};
  let patience: number | undefined;
  let selectedBefore: string | undefined;
  let focusedBefore: Element | null = null;

  function load() {
    status.textContent = "Loading…";
    patience = setTimeout(() => {
      status.textContent = "The assistant is not answering. Close it and open it again to retry.";
      patience = undefined;
    }, PATIENCE_MS);
    const loading = connectPanel({
      url: panelAddress(script),
      // Behind a modal panel the page is inert, and its selection reads as empty.
      context: () => ({ ...(narrow.matches && { selection: selectedBefore }), ...given }),
      onClose: close,
      onReady() {
        clearTimeout(patience);
        status.remove();
      },
    });
    loading.frame.title = label;
    dialog.append(loading.frame);
    return loading;
  }

  /** Full-screen, it is modal, which keeps the keyboard and screen readers out of the page behind. */
  function show() {
    dialog.close();
    if (narrow.matches) dialog.showModal();
    else dialog.show();
  }

  function open() {
    if (!host.isConnected) (document.body ?? document.documentElement).append(host);
    if (!dialog.open) {
      focusedBefore = root.activeElement ?? document.activeElement;
      selectedBefore = selectedText();
      if (status.isConnected && !patience) {
        panel?.dispose();
        panel = load();
      }
      panel?.setActive(true);
      show();
      launcher.ariaExpanded = "true";
    }
    panel?.focus();
  }

  function close() {
    if (!dialog.open) return;
    const hadFocus = root.activeElement;
    dialog.close();
    panel?.setActive(false);
    launcher.ariaExpanded = "false";
    if (hadFocus)
      (focusedBefore === document.body ? launcher : (focusedBefore as HTMLElement | null))?.focus();
  }

  const toggle = () => (dialog.open ? close() : open());

  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  root.append(launcher, dialog);
  launcher.ariaLabel = launcher.title = dialog.ariaLabel = label;
  launcher.ariaExpanded = "false";
  launcher.ariaHasPopup = "dialog";
  launcher.hidden = script.dataset.launcher?.trim().toLowerCase() === "none";
  dialog.classList.toggle("alone", launcher.hidden);
  status.role = "status";
  launcher.onclick = toggle;
  back.onclick = dialog.oncancel = close;
  root.addEventListener("keydown", (event) => (event as KeyboardEvent).key === "Escape" && close());
  narrow.onchange = () => dialog.open && show();
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => host.isConnected || document.body.append(host));

  return {
    open,
    close,
    toggle,
    setContext(context?: PageContext | null) {
      // Copied now, so that a value that cannot be sent fails in the caller's own code.
      given = JSON.parse(JSON.stringify(context ?? {}));
      panel?.refresh();
    },
  };
}

function refuse(site: string) {
  const explain = () =>
    console.error(
      `Seed Agents: ${location.origin} may not show the assistant of ${site}. ` +
        (/^http/.test(location.origin)
          ? `Its operator can allow it with --embed-origins ${location.origin} or SEED_AGENTS_EMBED_ORIGINS.`
          : "Serve this page over HTTP, and have its origin listed in --embed-origins."),
    );
  explain();
  // The host's own calls must not throw.
  return { open: explain, toggle: explain, close() {}, setContext() {} };
}

const script = document.currentScript as HTMLScriptElement | null;
if (!script) console.error("Seed Agents: load embed.js with a plain script tag, not as a module.");
else if (!Object.hasOwn(window, "SeedAgents")) {
  const site = new URL(script.src).origin;
  const isListed = [site, ...LISTED_ORIGINS].includes(location.origin);
  Object.assign(window, { SeedAgents: isListed ? embed(script) : refuse(site) });
}
