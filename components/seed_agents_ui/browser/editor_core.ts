/** The editor itself. It is most of a page's JavaScript, so `markdown_field` loads it only when needed. */
import { Editor, editorViewCtx, editorViewOptionsCtx, rootCtx } from "@milkdown/core";
import { history } from "@milkdown/plugin-history";
import { tableEditingPlugin } from "@milkdown/preset-gfm";
import { keydownHandler } from "@milkdown/prose/keymap";
import type { Node } from "@milkdown/prose/model";
import { AllSelection, EditorState, Selection, TextSelection } from "@milkdown/prose/state";
import type { EditorProps, EditorView } from "@milkdown/prose/view";
import { $inputRule, $prose } from "@milkdown/utils";
import { BLOCK_ENTRIES, typedMarkers } from "./editor_blocks";
import { inlineStyles } from "./editor_inline";
import { keys, takesEnter, toggleTask } from "./editor_keys";
import { copiedText, insertText } from "./editor_paste";
import { lineOf, read } from "./editor_read";
import {
  linkMenu,
  referenceCommands,
  referenceSchema,
  referenceViews,
  type Slot,
  settleReferences,
} from "./editor_references";
import { blocks, rememberSpelling } from "./editor_schema";
import { write } from "./editor_write";
import { belongsToInputMethod } from "./keys";
import type { Slash, SlashCommand } from "./slash_menu";

const LONGEST_COMMAND = 500;

export interface Host {
  onChange(text: string): void;
  /** Called after every change of text, caret or focus. */
  onSlash(slash: Slash | undefined): void;
  /** Sees each key first, and says whether it took it. */
  onKey(event: KeyboardEvent): boolean;
  onSubmit?: () => void;
  onSlots(slots: Slot[]): void;
}

export type TextEditor = Awaited<ReturnType<typeof createEditor>>;

export async function createEditor(root: HTMLElement, host: Host) {
  let text = "";
  const milkdown = await Editor.make()
    .config((ctx) => {
      rememberSpelling(ctx);
      ctx.set(rootCtx, root);
      ctx.set(editorViewOptionsCtx, behaviour(host));
    })
    .use([...blocks, ...history, tableEditingPlugin, $prose(inlineStyles)])
    .use([referenceSchema, $prose(settleReferences)])
    .use(typedMarkers.map((rule) => $inputRule(() => rule)))
    .create();
  const view = milkdown.ctx.get(editorViewCtx);

  view.setProps({
    nodeViews: { reference: referenceViews(host.onSlots) },
    dispatchTransaction(tr) {
      const before = view.state.doc;
      view.updateState(view.state.apply(tr));
      if (view.state.doc !== before) {
        text = write(view.state.doc.content);
        host.onChange(text);
      }
      host.onSlash(slashAtCaret(view));
    },
  });

  return {
    element: view.dom,
    focus: () => view.focus(),
    destroy: () => milkdown.destroy(),
    insert: (pasted: string) => insertText(view, pasted),
    selectedText: () => copiedText(view.state.selection.content()),
    text: () => text,

    setReadOnly(readOnly: boolean) {
      if (view.editable === readOnly) view.setProps({ editable: () => !readOnly });
      view.dom.ariaReadOnly = String(readOnly);
    },

    /** Starts afresh. `from` and `to` are offsets in the text. */
    show(shown: string, from = shown.length, to = from) {
      text = shown;
      const { schema, plugins } = view.state;
      const doc = schema.node("doc", null, read(schema, shown));
      const selection =
        to - from === shown.length && to
          ? new AllSelection(doc)
          : TextSelection.between(positionOf(doc, shown, from), positionOf(doc, shown, to));
      view.updateState(EditorState.create({ doc, plugins, selection }));
      host.onSlash(slashAtCaret(view));
    },

    /** Moves the caret to a point of the window. False while the editor's own text is being dragged. */
    aim(left: number, top: number) {
      if (view.dragging) return false;
      const { doc, tr } = view.state;
      const position = view.posAtCoords({ left, top })?.pos ?? doc.content.size;
      view.dispatch(tr.setSelection(Selection.near(doc.resolve(position))));
      view.focus();
      return true;
    },
  };
}

function behaviour(host: Host): EditorProps {
  const onKey = keydownHandler(keys(host.onSubmit));
  return {
    attributes: (state) => ({
      "aria-multiline": "true",
      dir: "auto",
      tabindex: "0",
      "data-takes-enter": String(takesEnter(state)),
    }),
    clipboardTextSerializer: copiedText,
    handleKeyDown: (view, event) => host.onKey(event) || onKey(view, event),
    handleDOMEvents: {
      keydown: (_, event) => belongsToInputMethod(event),
      focus: (view) => host.onSlash(slashAtCaret(view)),
      blur: () => host.onSlash(undefined),
      // Dictation and a phone keyboard's clipboard bring several lines at once, with no paste event.
      beforeinput(view, event) {
        if (event.inputType !== "insertText" || !event.data || !/[\r\n]./s.test(event.data)) return false;
        event.preventDefault();
        // The editor hears of a new selection later than this event can arrive.
        for (const range of event.getTargetRanges()) {
          const from = view.posAtDOM(range.startContainer, range.startOffset);
          const to = view.posAtDOM(range.endContainer, range.endOffset);
          const { doc, tr, selection } = view.state;
          if (selection instanceof AllSelection && from !== to) continue;
          view.dispatch(tr.setSelection(TextSelection.between(doc.resolve(from), doc.resolve(to))));
        }
        insertText(view, event.data);
        return true;
      },
      // A task's box is drawn by its item, whose text is in a paragraph.
      mousedown(view, event) {
        const item = event.target;
        const tr =
          view.editable &&
          item instanceof HTMLLIElement &&
          toggleTask(view.state, view.posAtDOM(item, 0) - 1);
        if (!tr) return false;
        event.preventDefault();
        view.dispatch(tr);
        return true;
      },
    },
  };
}

function slashAtCaret(view: EditorView): Slash | undefined {
  const { $from, empty } = view.state.selection;
  if (!empty || $from.parent.type.name !== "paragraph" || !view.editable || !view.hasFocus()) return;
  const forLink = linkMenu(view);
  if (forLink) return forLink;
  if ($from.parentOffset > LONGEST_COMMAND) return;
  const typed = $from.parent.textBetween(0, $from.parentOffset);
  const next = lineOf($from.parent)[$from.parentOffset] ?? " ";
  if (!typed.startsWith("/") || next.trim()) return;
  const anchor = view.coordsAtPos($from.start());
  const replace = (from: number, text: string) =>
    view.dispatch(view.state.tr.insertText(text, $from.start() + from, $from.pos));
  const erase = () => replace(0, "");
  // Only the start of the text can be a command, and a mention in it would shift the offsets.
  const opening = $from.start() === 1 && typed.length === $from.parentOffset ? { typed, replace } : undefined;
  const query = /^\/([^\s/]{0,40})$/.exec(typed)?.[1];
  if (query === undefined)
    return opening && { query: typed, blocks: [], alone: true, opening, anchor, erase };
  const blocks = BLOCK_ENTRIES.filter(({ command }) => command(view.state)).map(
    (entry): SlashCommand => ({ ...entry, run: () => entry.command(view.state, view.dispatch) }),
  );
  return { query, blocks: [...blocks, ...referenceCommands(view)], opening, anchor, erase };
}

/** Markers are in the text but not in the document, so this finds each block's text in turn. */
function positionOf(doc: Node, text: string, offset: number) {
  let position = doc.content.size;
  let searched = 0;
  let found = offset >= text.length;
  doc.descendants((node, before) => {
    if (found || !node.isTextblock) return !found;
    const start = Math.max(text.indexOf(node.textContent, searched), searched);
    const end = start + node.textContent.length;
    found = offset <= end;
    if (found) position = before + 1 + Math.min(Math.max(0, offset - start), node.content.size);
    searched = end + 1;
    return false;
  });
  return doc.resolve(position);
}
