import { useId, useSyncExternalStore } from "react";
import { listeners } from "./listeners";

/** Text in localStorage that components follow, in every tab. It lasts for the page where storage fails. */
const values = new Map<string, string>();
const { subscribe, notify } = listeners();
const PAGE_ONLY = "\0";

/** A name of the component's own. What is kept under a key that contains it never reaches storage. */
export const usePageOnlyName = () => PAGE_ONLY + useId();

globalThis.addEventListener?.("storage", ({ key }) => {
  if (key !== null && values.delete(key)) notify();
});

export function read(key: string): string {
  if (!values.has(key)) {
    try {
      values.set(key, localStorage.getItem(key) ?? "");
    } catch {
      values.set(key, "");
    }
  }
  return values.get(key) ?? "";
}

export function write(key: string, value: string) {
  values.set(key, value);
  try {
    if (value && !key.includes(PAGE_ONLY)) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  } catch {
    // Storage is full or denied; the copy above still serves this page.
  }
  notify();
}

export const useStored = (key: string) =>
  useSyncExternalStore(
    subscribe,
    () => read(key),
    () => "",
  );
