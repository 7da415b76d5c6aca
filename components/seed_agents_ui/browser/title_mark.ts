/** What the tab's title says of the chats: that one needs an answer, or that one ended while nobody looked. */

import { useEffect, useSyncExternalStore } from "react";
import { listeners } from "./listeners";

interface Chat {
  id: string;
  status: string;
  replied_at: number;
}

const MARKS = { waiting: "● Needs you · ", failed: "✕ Failed · ", done: "✓ Done · " };

// All of this outlives a change of page.
let heard = new Map<string, Chat>();
let isWaiting = false;
let unseen: "failed" | "done" | undefined;
const { subscribe, notify } = listeners();

const isLooking = () => !document.hidden && document.hasFocus();
const isAtWork = ({ status }: Chat) => status === "streaming" || status === "waiting";

function hear(chats: Chat[]) {
  const lastReply = Math.max(0, ...[...heard.values()].map((chat) => chat.replied_at));
  function hasEnded(chat: Chat) {
    const before = heard.get(chat.id);
    if (isAtWork(chat) || chat.status === "stopped") return false;
    // A run may be over before the page hears that it began.
    if (!before) return heard.size > 0 && chat.replied_at > lastReply;
    const hasFailed = chat.status === "error" && before.status !== "error";
    return isAtWork(before) || hasFailed || chat.replied_at > before.replied_at;
  }
  const ended = isLooking() ? [] : chats.filter(hasEnded);
  if (ended.some(({ status }) => status === "error")) unseen = "failed";
  else if (ended.length) unseen ??= "done";
  heard = new Map(chats.map((chat) => [chat.id, chat]));
  isWaiting = chats.some(({ status }) => status === "waiting");
  notify();
}

/** `open` is the chat on the page, which may not be among `chats`. */
export function ChatWatch({ chats, open }: { chats: Chat[]; open: Chat | null }) {
  useEffect(() => {
    const isListed = !open || chats.some(({ id }) => id === open.id);
    hear(isListed ? chats : [...chats, open]);
  }, [chats, open]);

  useEffect(() => {
    const listening = new AbortController();
    function look({ type }: Event) {
      if (!unseen || !(type === "visibilitychange" ? !document.hidden : isLooking())) return;
      unseen = undefined;
      notify();
    }
    // When the focus comes back to the panel's frame, only the pointer tells this window.
    for (const type of ["focus", "visibilitychange", "pointerover"])
      addEventListener(type, look, { signal: listening.signal, capture: true });
    return () => {
      listening.abort();
      isWaiting = false;
      notify();
    };
  }, []);
  return null;
}

export const useTitleMark = () =>
  useSyncExternalStore(
    subscribe,
    () => (isWaiting ? MARKS.waiting : unseen ? MARKS[unseen] : ""),
    () => "",
  );
