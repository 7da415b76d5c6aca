/** What a host page tells the panel about itself. It all reaches a model, so secrets are left out here. */
import { withoutMark } from "./marks";
import type { PageContext } from "./panel_messages";

const LONGEST_SELECTION = 4000;
const SECRET_NAME = /token|key|secret|pass|pwd|auth|code|sig|sess|sid$|jwt|cred|state|otp|nonce|ticket|mail/i;
/** A long unbroken run, or an address that has parameters or a password of its own. */
const SECRET_VALUE = /[\w+=-]{32}|[?#].*=|\/\/.*@/;
const SEED_VIEW = /\/:([a-z-]+)(?:\/(.+?))?\/?$/;
const SEED_BLOCK = /^#([\w-]{1,24})(?:\+|\[(\d+:\d+)\])?$/;
const RENAMED_VIEWS: Record<string, string> = {
  comment: "comments",
  discussions: "comments",
  metadata: "attributes",
};

const meta = (name: string) =>
  document.querySelector<HTMLMetaElement>(`meta[name=hypermedia_${name}]`)?.content || undefined;

/** On a comment's own page, the id is the comment's and the target is its document. */
export const seedDocument = () => meta("target") ?? meta("id");

export function readPage(): PageContext {
  return {
    url: publicAddress(),
    title: withoutMark(document.title),
    selection: selectedText(),
    ...seedContext(),
  };
}

function publicAddress() {
  const query = new URLSearchParams();
  for (const [name, value] of new URLSearchParams(location.search)) {
    const isVersion = name === "v" && seedDocument();
    if (isVersion || !(SECRET_NAME.test(name) || SECRET_VALUE.test(name) || SECRET_VALUE.test(value)))
      query.append(name, value);
  }
  // Fragments carry access tokens and encryption keys. Only the path of a hash router is kept.
  const route = /^#!?\/[^?&=#]*/.exec(location.hash)?.[0] ?? "";
  return location.origin + location.pathname.split(";")[0] + `?${query}`.replace(/\?$/, "") + route;
}

export function selectedText() {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  // Text selected in a field, such as a revealed password, is in `toString` but has an empty range.
  if (!range || range.collapsed || document.activeElement?.matches("input,textarea")) return undefined;
  for (const part of document.querySelectorAll("[data-seed-agents-private]"))
    if (range.intersectsNode(part)) return undefined;
  return `${selection}`.trim().slice(0, LONGEST_SELECTION);
}

function seedContext(): PageContext {
  const documentId = seedDocument();
  if (!documentId) return {};
  const [, term, detail] = SEED_VIEW.exec(location.pathname.replace(/%3A/gi, ":")) ?? [];
  const [, panel, inPanel] =
    /^([a-z]+)(?:\/(.+))?/.exec(new URLSearchParams(location.search).get("panel") ?? "") ?? [];
  const [, block, range] = SEED_BLOCK.exec(location.hash.replace(/%5B(.*)%5D/i, "[$1]")) ?? [];
  const ownComment = meta("target") && meta("id")?.slice("hm://".length);
  const plainView = /^(\/hm)?\/inspect(\/|$)/.test(location.pathname) ? "inspect" : "document";
  const view = term ? (RENAMED_VIEWS[term] ?? term) : ownComment ? "comments" : plainView;
  const sidePanel = panel && (RENAMED_VIEWS[panel] ?? panel);
  // A comment's id is an account and a timestamp. One part alone names the block whose comments are shown.
  const commentInPanel = sidePanel === "comments" && inPanel?.includes("/") ? inPanel : undefined;
  const blockInPanel = sidePanel === "comments" && !commentInPanel ? inPanel : undefined;
  const comment = commentInPanel ?? (view === "comments" ? detail : undefined) ?? ownComment;
  return { documentId, view, sidePanel, comment, block: block ?? blockInPanel, range };
}
