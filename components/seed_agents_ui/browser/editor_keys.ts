/** What the keys do in each kind of block. */
import { chainCommands, lift, newlineInCode, splitBlockAs } from "@milkdown/prose/commands";
import { undoInputRule } from "@milkdown/prose/inputrules";
import type { NodeType } from "@milkdown/prose/model";
import { liftListItem, sinkListItem, splitListItem } from "@milkdown/prose/schema-list";
import { type Command, type EditorState, Selection, type Transaction } from "@milkdown/prose/state";
import { addRow, goToNextCell, isInTable, selectedRect } from "@milkdown/prose/tables";
import { followsText, isItem, opensItem, replaceLine } from "./editor_blocks";
import { toggleMarkup } from "./editor_inline";
import { DIVIDER, FENCE } from "./editor_read";

const typeOf = (state: EditorState, name: string) => state.schema.nodes[name] as NodeType;

/** A command from a function that gives its transaction, or nothing where it does not apply. */
const command =
  (change: (state: EditorState) => Transaction | null | undefined | false): Command =>
  (state, dispatch) => {
    const tr = change(state);
    if (tr) dispatch?.(tr.scrollIntoView());
    return Boolean(tr);
  };

const caretAt = (tr: Transaction, position: number) =>
  tr.setSelection(Selection.near(tr.doc.resolve(position)));

function addLines(tr: Transaction, position: number, count: number) {
  const lines = Array.from({ length: count }, () => tr.doc.type.schema.node("paragraph"));
  return caretAt(tr.insert(position, lines), position + 2 * count - 1);
}

const openCode = command((state) => {
  const { parent, parentOffset } = state.selection.$from;
  const [line = "", fence] = FENCE.exec(parent.textContent) ?? [];
  return parentOffset === line.length && /^\S+$/.test(line) && replaceLine(state, `${line}\n${fence}`);
});

const closeCode = command(({ selection: { $from, empty }, tr }) => {
  const { parent, parentOffset, pos } = $from;
  if (!empty || !parent.type.spec.code || parentOffset < parent.content.size) return;
  if (!`\n${parent.textContent}`.endsWith(`\n${parent.attrs.fence}`)) return;
  tr.delete(Math.max($from.start(), pos - parent.attrs.fence.length - 1), pos);
  return addLines(tr, tr.mapping.map($from.after()), 1);
});

const drawDivider = command((state) => {
  const { $from } = state.selection;
  const line = $from.parent.textContent;
  const whole = DIVIDER.test(line) && $from.parentOffset === line.length;
  return whole && !followsText($from) && replaceLine(state, `${line}\n`, true);
});

/** Text right under a list, quote or table would be read as part of it, so leaving one leaves a blank line. */
const leaving =
  (leave: Command): Command =>
  (state, dispatch) =>
    leave(state, (tr) => {
      const { $from } = tr.selection;
      dispatch?.($from.depth === 1 && followsText($from) ? addLines(tr, $from.after(), 1) : tr);
    });

const continueList: Command = (state, dispatch) => {
  const { $from } = state.selection;
  if ($from.depth < 2 || !isItem($from.node(-1))) return false;
  const [item, type] = [$from.node(-1), typeOf(state, "list_item")];
  if (opensItem($from) && !$from.parent.content.size) return leaving(liftListItem(type))(state, dispatch);
  return splitListItem(type, { checked: item.attrs.checked === null ? null : false })(state, dispatch);
};

const inQuote = ({ selection: { $from } }: EditorState) =>
  $from.depth > 1 && $from.node(-1).type.name === "blockquote";

const leaveQuote: Command = (state, dispatch) =>
  inQuote(state) && !state.selection.$from.parent.content.size && leaving(lift)(state, dispatch);

const nextRow = command((state) => {
  if (!isInTable(state)) return;
  const rect = selectedRect(state);
  const { table, tableStart, map, bottom, left } = rect;
  const [{ tr }, end] = [state, tableStart + table.content.size];
  if (bottom < map.height) return caretAt(tr, tableStart + map.positionAt(bottom, left, table));
  const last = table.child(bottom - 1);
  if (last.textContent) return caretAt(addRow(tr, rect, bottom), end);
  if (map.height > 2) tr.delete(end - last.nodeSize, end);
  return addLines(tr, tr.mapping.map(end + 1), 2);
});

const enterInBlock = chainCommands(closeCode, newlineInCode, openCode, nextRow, continueList);
const splitLine = splitBlockAs((node) => ({ type: node.type.schema.nodes.paragraph as NodeType }));
const newLine = chainCommands(enterInBlock, drawDivider, leaveQuote, splitLine);

/** Whether Enter belongs to the block that the caret is in. */
export const takesEnter = (state: EditorState) => enterInBlock(state);

const unwrapAtStart: Command = (state, dispatch) => {
  const { $from, empty } = state.selection;
  if (!empty || $from.parentOffset > 0 || !$from.parent.isTextblock) return false;
  if ($from.parent.type.name !== "paragraph") {
    dispatch?.(state.tr.setBlockType($from.pos, $from.pos, typeOf(state, "paragraph")));
    return true;
  }
  if (opensItem($from)) return liftListItem(typeOf(state, "list_item"))(state, dispatch);
  return inQuote(state) && $from.index(-1) === 0 && lift(state, dispatch);
};

/** Without it, there would be no way past code or a table at either end of the text. */
const stepOut =
  (direction: "up" | "down"): Command =>
  (state, dispatch, view) => {
    const { $from, empty } = state.selection;
    const down = direction === "down";
    const inTable = isInTable(state);
    if (!empty || !(inTable || $from.parent.type.spec.code) || !view?.endOfTextblock(direction)) return false;
    const depth = inTable ? -2 : $from.depth;
    if (
      Selection.findFrom(state.doc.resolve(down ? $from.after(depth) : $from.before(depth)), down ? 1 : -1)
    ) {
      return false;
    }
    dispatch?.(
      addLines(state.tr, down ? state.doc.content.size : 0, down && inTable ? 2 : 1).scrollIntoView(),
    );
    return true;
  };

export const toggleTask = (state: EditorState, position: number) => {
  const checked = state.doc.nodeAt(position)?.attrs.checked;
  return typeof checked === "boolean" && state.tr.setNodeAttribute(position, "checked", !checked);
};

/** `submit` is what Enter does outside lists, code and tables. Without it, Enter starts a line. */
export function keys(submit?: () => void): Record<string, Command> {
  const send: Command = () => {
    submit?.();
    return Boolean(submit);
  };
  const onItem =
    (make: (type: NodeType) => Command): Command =>
    (state, dispatch) =>
      make(typeOf(state, "list_item"))(state, dispatch);
  const outdent: Command = (state, dispatch) =>
    state.selection.$from.depth > 3 && onItem(liftListItem)(state, dispatch);
  return {
    Enter: chainCommands(enterInBlock, send, newLine),
    "Shift-Enter": newLine,
    "Mod-Enter": send,
    "Mod-Shift-Enter": command(
      (state) => opensItem(state.selection.$from) && toggleTask(state, state.selection.$from.before(-1)),
    ),
    Backspace: chainCommands(undoInputRule, unwrapAtStart),
    Tab: chainCommands(goToNextCell(1), onItem(sinkListItem)),
    "Shift-Tab": chainCommands(goToNextCell(-1), outdent),
    ArrowUp: stepOut("up"),
    ArrowDown: stepOut("down"),
    "Mod-b": toggleMarkup("**"),
    "Mod-i": toggleMarkup("_"),
    "Mod-e": toggleMarkup("`"),
  };
}
