/** Files on their way to a memory. They go on while the person is elsewhere on the site. */

import { useSyncExternalStore } from "react";
import { listeners } from "./listeners";
import { NO_FILE, versionAt, withQuery } from "./memory_http";
import { holdPage } from "./unload";
import { cancelUpload, upload } from "./uploads";

export interface Incoming {
  key: string;
  path: string;
  content: Blob;
  stage: "waiting" | "sending" | "exists" | "failed";
  choice?: Choice;
  /** Of the file in its way. */
  version?: string;
}

type Choice = "replace" | "keep both";

let count = 0;

export class Uploads {
  private items: Incoming[] = [];
  private working = false;
  private readonly changes = listeners();

  constructor(private readonly url: string) {}

  readonly subscribe = this.changes.subscribe;

  readonly list = () => this.items;

  add(files: [path: string, content: Blob][]) {
    const added = files.map(
      ([path, content]): Incoming => ({ key: `memory ${count++}`, path, content, stage: "waiting" }),
    );
    this.set([...this.items, ...added]);
  }

  resume(items: Incoming[], choice?: Choice) {
    const chosen = new Set(items);
    this.set(this.items.map((item) => (chosen.has(item) ? { ...item, stage: "waiting", choice } : item)));
  }

  remove(items: Incoming[]) {
    const keys = new Set(items.map(({ key }) => key));
    for (const key of keys) cancelUpload(key);
    this.set(this.items.filter(({ key }) => !keys.has(key)));
  }

  private set(items: Incoming[]) {
    this.items = items;
    holdPage(
      this,
      items.some(({ stage }) => stage !== "failed"),
    );
    this.changes.notify();
    this.work();
  }

  private update(key: string, change: Partial<Incoming>) {
    this.set(this.items.map((item) => (item.key === key ? { ...item, ...change } : item)));
  }

  private async work() {
    const item = !this.working && this.items.find(({ stage }) => stage === "waiting");
    if (!item) return;
    this.working = true;
    await this.send(item);
    this.working = false;
    this.work();
  }

  /** Asks before sending, and still names the version: a file may appear while a large one is on its way. */
  private async send(item: Incoming) {
    const { key, choice } = item;
    const path = choice === "keep both" ? await this.freeName(item.path) : item.path;
    const version = choice === "replace" && item.version ? item.version : await this.versionOf(path);
    if (!this.items.includes(item)) return;
    if (choice !== "replace" && version !== NO_FILE) return this.update(key, { stage: "exists", version });
    this.update(key, { stage: "sending", path });
    const answer = await upload(key, withQuery(this.url, { path, version }), Promise.resolve(item.content));
    if (answer === undefined) this.update(key, { stage: "failed" });
    else this.remove([item]);
  }

  private versionOf(path: string) {
    return versionAt(withQuery(this.url, { path }));
  }

  private async freeName(path: string) {
    const [, stem, suffix = ""] = /^(.*?[^/])(\.[^./]+)?$/s.exec(path) ?? [];
    for (let number = 2; ; number++) {
      const name = `${stem} (${number})${suffix}`;
      if ((await this.versionOf(name)) === NO_FILE) return name;
    }
  }
}

const byUrl = new Map<string, Uploads>();

export function uploadsTo(url: string) {
  const uploads = byUrl.get(url) ?? new Uploads(url);
  byUrl.set(url, uploads);
  return uploads;
}

export const useIncoming = ({ subscribe, list }: Uploads) => useSyncExternalStore(subscribe, list, list);

/** Each dropped file with its path, those inside dropped folders too. Call it during the drop. */
export async function droppedFiles({ items }: DataTransfer) {
  const found: [string, Blob][] = [];
  async function visit(entry: FileSystemEntry, above: string) {
    const path = above + entry.name;
    if (entry.isFile) {
      const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
      return void found.push([path, file]);
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // A reader gives a hundred at a time.
    const more = () => new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    for (let batch = await more(); batch.length; batch = await more())
      for (const child of batch) await visit(child, `${path}/`);
  }
  for (const [entry, file] of [...items].map(
    (item) => [item.webkitGetAsEntry(), item.getAsFile()] as const,
  )) {
    if (entry?.isDirectory) await visit(entry, "");
    else if (file) found.push([file.name, file]);
  }
  return found;
}
