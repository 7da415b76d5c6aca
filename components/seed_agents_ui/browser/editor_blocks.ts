/** Making blocks: from the slash menu, and from markdown as it is typed. */
import { InputRule } from "@milkdown/prose/inputrules";
import type { Node, ResolvedPos } from "@milkdown/prose/model";
import { type Command, type EditorState, Selection, type Transaction } from "@milkdown/prose/state";
import { addColumnAfter, deleteColumn, deleteRow, deleteTable, isInTable } from "@milkdown/prose/tables";
import Code from "lucide-react/dist/esm/icons/code.mjs";
import Columns from "lucide-react/dist/esm/icons/columns-3.mjs";
import Heading1 from "lucide-react/dist/esm/icons/heading-1.mjs";
import Heading2 from "lucide-react/dist/esm/icons/heading-2.mjs";
import Heading3 from "lucide-react/dist/esm/icons/heading-3.mjs";
import List from "lucide-react/dist/esm/icons/list.mjs";
import Numbers from "lucide-react/dist/esm/icons/list-ordered.mjs";
import Tasks from "lucide-react/dist/esm/icons/list-todo.mjs";
import Minus from "lucide-react/dist/esm/icons/minus.mjs";
import Table from "lucide-react/dist/esm/icons/table.mjs";
import Quote from "lucide-react/dist/esm/icons/text-quote.mjs";
import Trash from "lucide-react/dist/esm/icons/trash-2.mjs";
import { read } from "./editor_read";
import { markerOf } from "./editor_write";
import type { SlashEntry } from "./slash_menu";

export const isItem = (node: Node) => node.type.name === "list_item";
/** Whether the position is in the line that follows a list item's marker. */
export const opensItem = ($at: ResolvedPos) => $at.depth > 1 && isItem($at.node(-1)) && $at.index(-1) === 0;

/**
 * Replaces the caret's line with the blocks that `markdown` spells, and moves the rest of the line into them.
 * Returns null where such blocks cannot go.
 */
export function replaceLine(state: EditorState, markdown: string, caretAtEnd = false): Transaction | null {
  const { $from, empty } = state.selection;
  if (!empty || $from.parent.type.name !== "paragraph" || opensItem($from) || isInTable(state)) return null;
  const rest = $from.parent.cut($from.parentOffset).textContent;
  if (rest.includes("\n")) return null;
  const tr = state.tr.replaceWith($from.before(), $from.after(), read(state.schema, markdown));
  const [edge, direction] = caretAtEnd ? [tr.mapping.map($from.after()), -1] : [$from.before(), 1];
  const caret = Selection.near(tr.doc.resolve(edge), direction).from;
  if (rest) tr.insertText(rest, caret);
  return tr.setSelection(Selection.near(tr.doc.resolve(caret))).scrollIntoView();
}

export const followsText = ($at: ResolvedPos) =>
  Boolean($at.doc.resolve($at.before()).nodeBefore?.textContent);

export const typedMarkers = [
  new InputRule(/^(?:#{1,6}|>|[-*+]|(?:0|[1-9]\d{0,8})[.)]) $/, (state, [marker], start, end) => {
    const { $from } = state.selection;
    // The list or quote has put this marker there already, and the person typed it out of habit.
    const repeated = opensItem($from)
      ? marker === markerOf($from.node(-2), $from.index(-2))
      : marker === "> " && $from.node(-1).type.name === "blockquote" && $from.index(-1) > 0;
    if (repeated) return state.tr.delete(start, end);
    return replaceLine(state, marker === "> " ? ">" : marker);
  }),
  new InputRule(/^\[([ x])\] $/, (state, [, box], start, end) => {
    const { $from } = state.selection;
    if (!opensItem($from)) return null;
    return state.tr.delete(start, end).setNodeAttribute($from.before(-1), "checked", box === "x");
  }),
];

const insert =
  (markdown: string, caretAtEnd = false): Command =>
  (state, dispatch) => {
    const tr = replaceLine(state, markdown, caretAtEnd);
    if (tr) dispatch?.(tr);
    return tr !== null;
  };

const divider: Command = (state, dispatch) =>
  insert(followsText(state.selection.$from) ? "\n---\n" : "---\n", true)(state, dispatch);

const deleteBodyRow: Command = (state, dispatch) => {
  const { $from } = state.selection;
  return (
    isInTable(state) && $from.index(-3) > 0 && $from.node(-3).childCount > 2 && deleteRow(state, dispatch)
  );
};

export const BLOCK_ENTRIES: (SlashEntry & { command: Command })[] = [
  { name: "h1", label: "Heading 1", hint: "#", Icon: Heading1, command: insert("# ") },
  { name: "h2", label: "Heading 2", hint: "##", Icon: Heading2, command: insert("## ") },
  { name: "h3", label: "Heading 3", hint: "###", Icon: Heading3, command: insert("### ") },
  { name: "bullets", label: "Bulleted list", hint: "-", Icon: List, command: insert("- ") },
  { name: "numbers", label: "Numbered list", hint: "1.", Icon: Numbers, command: insert("1. ") },
  { name: "todo", label: "Task list", hint: "- [ ]", Icon: Tasks, command: insert("- [ ] ") },
  { name: "quote", label: "Quote", hint: ">", Icon: Quote, command: insert(">") },
  { name: "code", label: "Code", hint: "```", Icon: Code, command: insert("```\n```") },
  { name: "table", label: "Table", Icon: Table, command: insert("|  |  |\n| --- | --- |\n|  |  |") },
  { name: "divider", label: "Divider", hint: "---", Icon: Minus, command: divider },
  { name: "column", label: "Add column", Icon: Columns, command: addColumnAfter },
  { name: "delete-row", label: "Delete row", Icon: Trash, command: deleteBodyRow },
  { name: "delete-column", label: "Delete column", Icon: Trash, command: deleteColumn },
  { name: "delete-table", label: "Delete table", Icon: Trash, command: deleteTable },
];
