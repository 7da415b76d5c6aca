/** What the app knows of the Seed site behind the page's agents server. The browser never asks a site. */
import { useCallback, useContext, useSyncExternalStore } from "react";
import { Source } from "./profiles";

const FRESH_MS = 60_000;
const RETRY_MS = 2_000;
/** A browser opens few connections to one host, and a reply may mention hundreds of pages. */
const AT_ONCE = 2;

interface Entry {
  value?: { pending?: boolean };
  due: number;
  listeners: Set<() => void>;
}

const entries = new Map<string, Entry>();
let asking = 0;
let timer: number | undefined;

function askNext() {
  clearTimeout(timer);
  const shown = [...entries].filter(([, entry]) => entry.listeners.size);
  const [url, entry] = shown.sort(([, a], [, b]) => a.due - b.due)[0] ?? [];
  if (!url || !entry || asking === AT_ONCE || entry.due === Infinity) return;
  if (entry.due > Date.now()) timer = window.setTimeout(askNext, entry.due - Date.now());
  else ask(url, entry);
}

async function ask(url: string, entry: Entry) {
  entry.due = Infinity;
  asking++;
  askNext();
  const answer: Entry["value"] = await fetch(url)
    .then((response) => response.json())
    .catch(() => ({ pending: true }));
  asking--;
  entry.due = Date.now() + (answer?.pending ? RETRY_MS : FRESH_MS);
  if (!answer?.pending) entry.value = answer;
  for (const listener of entry.listeners) listener();
  askNext();
}

function useLookup<Value>(query: Record<string, string> | undefined) {
  const { seed, server } = useContext(Source);
  const url = seed && query ? `${seed}?${new URLSearchParams({ server, ...query })}` : "";
  const subscribe = useCallback(
    (listener: () => void) => {
      if (!url) return () => {};
      const entry = entries.get(url) ?? { due: 0, listeners: new Set() };
      entries.set(url, entry).get(url)?.listeners.add(listener);
      if (entry.listeners.size === 1) askNext();
      return () => void entry.listeners.delete(listener);
    },
    [url],
  );
  return useSyncExternalStore(
    subscribe,
    () => entries.get(url)?.value as Value | undefined,
    () => undefined,
  );
}

export const useSite = (needed: boolean) =>
  useLookup<{ site: string; gateway: string }>(needed ? {} : undefined);

interface SeedDocument {
  title: string;
  /** What a model is given for an embed of it. Sent only on request. */
  text: string;
  /** Why it cannot be read. */
  problem: string;
  /** `text` is the guide that comes with this app. */
  built_in: boolean;
}

export const useDocument = (link: string | undefined, withText = false) =>
  useLookup<SeedDocument>(link ? { link, ...(withText && { text: "1" }) } : undefined);
