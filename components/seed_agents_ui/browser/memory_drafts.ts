/** Unsaved edits, shared by a browser's tabs. A small index names each one's latest copy in the file store. */
import { useMemo } from "react";
import { forgetFile, keepFile, keptFile } from "./file_store";
import { read, useStored, write } from "./stored";
import { holdPage } from "./unload";

export interface Draft {
  text: string;
  /** Of the file that the edit began from. */
  version: string;
}

const indexKey = (place: string) => `sa-memory:${place}`;
const parse = (index: string) => new Map<string, string>(index ? JSON.parse(index) : []);
let writes: Promise<unknown> = Promise.resolve();

export const draftKey = (place: string, path: string) => parse(read(indexKey(place))).get(path);

/** The key of each path's draft. */
export function useDrafts(place: string) {
  const index = useStored(indexKey(place));
  return useMemo(() => parse(index), [index]);
}

export async function readDraft(key: string): Promise<Draft | undefined> {
  const kept = await keptFile(key);
  return kept && JSON.parse(await kept.text());
}

/** Without a draft, it forgets the one there was. Gives the new key. */
export function writeDraft(place: string, path: string, draft?: Draft) {
  const key = draft && `memory:${Date.now()}:${Math.random()}`;
  const written = writes.then(async () => {
    const lasts = key && (await keepFile(key, new Blob([JSON.stringify(draft)])));
    holdPage(`${place} ${path}`, Boolean(key && !lasts));
    const index = parse(read(indexKey(place)));
    const older = index.get(path);
    if (key) index.set(path, key);
    else index.delete(path);
    write(indexKey(place), index.size ? JSON.stringify([...index]) : "");
    if (older) forgetFile(older);
    return key;
  });
  writes = written;
  return written;
}
