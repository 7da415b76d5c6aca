/** One open text file: what is stored, what is typed, and the draft that keeps the difference safe. */
import { draftKey, readDraft, writeDraft } from "./memory_drafts";
import { type OpenFile, readStored, type Stored } from "./memory_http";
import type { PlainEditor } from "./plain_editor";
import { holdPage } from "./unload";

/** A small file's draft is kept almost at once. Copying a large one waits for a pause in the typing. */
const pauseFor = (length: number) => (length < 100_000 ? 20 : 600);

export interface Status {
  stored?: Stored;
  dirty?: boolean;
  /** The file has changed beneath an unsaved edit. */
  conflict?: boolean;
  saving?: boolean;
  readProblem?: string;
  saveProblem?: string;
}

/** Gives the new version, if it is known that the text was stored. */
export type Save = (text: string, version: string) => Promise<string | undefined>;

export class Editing {
  private status: Status = {};
  /** The version that the edit began from. */
  private base = "";
  private sent?: string;
  private draft?: string;
  private pause?: ReturnType<typeof setTimeout>;
  private keeping = 0;
  private wanted?: OpenFile;
  private readonly closing = new AbortController();
  /** One thing at a time, so that a slow read cannot undo a later save. */
  private steps: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly place: string,
    private file: OpenFile,
    readonly editor: PlainEditor,
    private readonly onStatus: (status: Status) => void,
  ) {
    this.followDraft();
    addEventListener("beforeunload", () => this.flush(), { signal: this.closing.signal });
  }

  /** Reads the file again. */
  follow(file = this.file) {
    const queued = this.wanted;
    this.file = this.wanted = file;
    if (queued) return;
    this.step(async () => {
      this.wanted = undefined;
      try {
        this.receive(await readStored(this.file, this.status.stored, this.closing.signal));
      } catch (error) {
        this.report({ readProblem: (error as Error).message });
      }
    });
  }

  /** Takes up a draft that an earlier visit left, or that another tab has changed or dropped. */
  followDraft() {
    this.step(async () => {
      const key = draftKey(this.place, this.file.path);
      if (key === this.draft) return;
      const draft = key ? await readDraft(key) : undefined;
      if (this.pause || this.keeping || this.closing.signal.aborted) return;
      this.draft = key;
      if (!draft) return this.revert();
      this.editor.load(draft.text);
      this.base = draft.version;
      this.report({ dirty: true });
    });
  }

  edited() {
    const { stored } = this.status;
    const dirty = stored?.text === undefined || !this.editor.holds(stored.text);
    if (stored && !dirty) this.base = stored.version;
    this.report({ dirty });
    holdPage(this, true);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.keep(), pauseFor(this.editor.length));
  }

  /** Undo brings the edit back. */
  revert() {
    const { stored } = this.status;
    if (stored) {
      this.editor.load(stored.text ?? "", true);
      this.base = stored.version;
    }
    this.report({ dirty: false, saveProblem: "" });
    this.keep();
  }

  /** Only with `overwrite` does it replace a newer file, and then only the one that was reported. */
  save(write: Save, overwrite = false) {
    const { stored, dirty, conflict, saving } = this.status;
    if (!dirty || saving || (conflict && !overwrite)) return;
    this.flush();
    const text = this.editor.text();
    const expected = overwrite && stored ? stored.version : this.base;
    this.report({ saving: true, saveProblem: "" });
    this.step(async () => {
      try {
        this.sent = text;
        const version = await write(text, expected);
        if (version === undefined) this.follow();
        else this.receive({ kind: "text", text, version });
      } catch (error) {
        this.report({ saveProblem: (error as Error).message });
      }
      this.report({ saving: false });
    });
  }

  close() {
    this.flush();
    this.closing.abort();
    // A save that is on its way still has the draft to settle.
    this.step(async () => this.editor.destroy());
  }

  private receive(stored: Stored) {
    const { stored: before, dirty } = this.status;
    const { base } = this;
    this.status = { ...this.status, stored, readProblem: "" };
    const { text, version } = stored;
    if (!dirty || (text !== undefined && this.editor.holds(text))) {
      if (stored !== before) this.editor.load(text ?? "");
      this.base = version;
      this.report({ dirty: false });
    } else {
      const untouched = before?.version === this.base && text === before.text;
      if (text !== undefined && (untouched || text === this.sent)) this.base = version;
      this.report({});
    }
    if (dirty && (this.base !== base || !this.status.dirty)) this.keep();
  }

  private flush() {
    if (this.pause) this.keep();
  }

  private async keep() {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.keeping++;
    const draft = this.status.dirty ? { text: this.editor.text(), version: this.base } : undefined;
    this.draft = await writeDraft(this.place, this.file.path, draft);
    this.keeping--;
    holdPage(this, Boolean(this.pause || this.keeping));
  }

  private step(work: () => Promise<unknown>) {
    this.steps = this.steps.then(work).catch(reportError);
  }

  private report(change: Status) {
    const { stored, dirty } = { ...this.status, ...change };
    const status = { ...this.status, ...change, conflict: dirty && stored && stored.version !== this.base };
    this.status = status;
    if (!this.closing.signal.aborted) this.onStatus(status);
  }
}
