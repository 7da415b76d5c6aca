/** A monospace editor that draws only the lines in view, so that a file of megabytes types as fast as any. */
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { diff, unifiedMergeView } from "@codemirror/merge";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, Text, Transaction } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { joinLike, linesOf } from "./line_endings";

const QUICKLY = { timeout: 200 };

export class PlainEditor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly locking = new Compartment();
  private readonly comparing = new Compartment();
  private source = "";
  private parsed = { text: "", doc: Text.empty };

  constructor(parent: HTMLElement, label: string, onEdit: () => void) {
    this.extensions = [
      lineNumbers(),
      history(),
      highlightSpecialChars(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (docChanged && !transactions.some((each) => each.annotation(Transaction.remote))) onEdit();
      }),
      this.comparing.of([]),
    ];
    this.view = new EditorView({ parent, extensions: [this.extensions, this.locking.of([])] });
  }

  load(text: string, undoable = false) {
    const { state } = this.view;
    if (state.doc.length || undoable) this.changeTo(this.docOf(text).toString(), undoable);
    else {
      // An empty editor may be hidden, and a hidden one would draw every line that a change adds.
      const extensions = [this.extensions, this.locking.of(EditorState.readOnly.of(state.readOnly))];
      this.view.setState(EditorState.create({ doc: this.docOf(text), extensions }));
    }
    this.source = text;
    // Two documents that share their parts are compared at once.
    this.parsed = { text, doc: this.view.state.doc };
  }

  /** With the line endings of the text last loaded. */
  text() {
    return joinLike(this.source, this.view.state.doc.toJSON());
  }

  get length() {
    return this.view.state.doc.length;
  }

  /** Line endings aside. */
  holds(text: string) {
    return this.view.state.doc.eq(this.docOf(text));
  }

  lock(readOnly: boolean) {
    this.configure(this.locking, EditorState.readOnly.of(readOnly));
  }

  compareWith(text?: string) {
    // The view reads its original only when it is first added.
    this.configure(this.comparing, []);
    if (text === undefined) return;
    const options = { original: this.docOf(text), mergeControls: false, diffConfig: QUICKLY };
    this.configure(this.comparing, unifiedMergeView({ ...options, collapseUnchanged: {} }));
  }

  focus() {
    this.view.focus();
  }

  destroy() {
    this.view.destroy();
  }

  /** Changes only what differs, so the caret and the scroll position stay. */
  private changeTo(after: string, undoable: boolean) {
    const changes = diff(this.view.state.doc.toString(), after, QUICKLY).map((change) => ({
      from: change.fromA,
      to: change.toA,
      insert: after.slice(change.fromB, change.toB),
    }));
    const undo = [Transaction.addToHistory.of(undoable), isolateHistory.of("full")];
    this.view.dispatch({ changes, annotations: [Transaction.remote.of(true), ...undo] });
  }

  private configure(part: Compartment, extension: Extension) {
    this.view.dispatch({ effects: part.reconfigure(extension) });
  }

  private docOf(text: string) {
    if (text !== this.parsed.text) this.parsed = { text, doc: Text.of(linesOf(text)) };
    return this.parsed.doc;
  }
}
