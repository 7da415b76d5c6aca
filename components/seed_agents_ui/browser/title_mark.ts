/** What the tab's title says of the chats: that one needs an answer, or that one ended while nobody looked. */

import { useEffect, useSyncExternalStore } from "react";
import { listeners } from "./listeners";
import { MARKS } from "./marks";

interface Chat {
  id: string;
  status: string;
  replied_at: number;
}

// All of this outlives a change of page.
let heard = new Map<string, Chat>();
let isWaiting = false;
const unseen = new Map<string, "failed" | "done">();
let otherTabs: BroadcastChannel | undefined;
const { subscribe, notify } = listeners();

const isLooking = () => !document.hidden && document.hasFocus();
const isAtWork = ({ status }: Chat) => status === "streaming" || status === "waiting";

/** Returns whether one ended unseen. */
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
  for (const { id, status } of ended)
    unseen.set(id, status === "error" ? "failed" : (unseen.get(id) ?? "done"));
  heard = new Map(chats.map((chat) => [chat.id, chat]));
  isWaiting = chats.some(({ status }) => status === "waiting");
  notify();
  return ended.length > 0;
}

/** A tab that is looked at tells the others which chat it has open. A message without one asks for that. */
function tellTabs(seen?: string) {
  otherTabs?.postMessage({ seen });
}

/** `open` is the chat on the page, which may not be among `chats`. */
export function ChatWatch({ chats, open }: { chats: Chat[]; open: Chat | null }) {
  useEffect(() => {
    const isListed = !open || chats.some(({ id }) => id === open.id);
    if (hear(isListed ? chats : [...chats, open])) tellTabs();
  }, [chats, open]);

  const openId = open?.id;
  useEffect(() => {
    const channel = new BroadcastChannel("seed-agents-seen");
    otherTabs = channel;
    const tellOpen = () => openId && isLooking() && tellTabs(openId);
    channel.onmessage = ({ data }) => {
      if (!data.seen) tellOpen();
      else if (unseen.delete(data.seen)) notify();
    };
    tellOpen();
    addEventListener("focus", tellOpen);
    return () => {
      removeEventListener("focus", tellOpen);
      channel.close();
      otherTabs = undefined;
    };
  }, [openId]);

  useEffect(() => {
    const listening = new AbortController();
    function look({ type }: Event) {
      if (!unseen.size || !(type === "visibilitychange" ? !document.hidden : isLooking())) return;
      unseen.clear();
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

function mark() {
  if (isWaiting) return MARKS.waiting;
  if ([...unseen.values()].includes("failed")) return MARKS.failed;
  return unseen.size ? MARKS.done : "";
}

export const useTitleMark = () => useSyncExternalStore(subscribe, mark, () => "");
