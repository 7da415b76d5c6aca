/** Text into and out of the editor by clipboard or drag. Only plain text comes in, so nothing is fetched. */
import type { Slice } from "@milkdown/prose/model";
import { Selection, TextSelection } from "@milkdown/prose/state";
import type { EditorView } from "@milkdown/prose/view";
import { linesOf, read } from "./editor_read";
import { write } from "./editor_write";

export function insertText(view: EditorView, pasted: string) {
  const { schema, tr } = view.state;
  const text = linesOf(pasted).join("\n");
  const { $from } = tr.deleteSelection().selection;
  const line = $from.parent;
  if (!text.includes("\n") || $from.depth !== 1 || line.type.name !== "paragraph") {
    tr.insertText(text);
  } else {
    const before = line.cut(0, $from.parentOffset).textContent;
    const after = line.cut($from.parentOffset).textContent;
    const blocks = read(schema, before + text, { plain: Boolean(after) });
    // What is typed next belongs after a closing fence, not inside it.
    if (/^(code_block|table|hr)$/.test(blocks.at(-1)?.type.name ?? "")) blocks.push(schema.node("paragraph"));
    const tail = tr.doc.content.size - $from.after();
    tr.replaceWith($from.before(), $from.after(), blocks);
    const caret = Selection.near(tr.doc.resolve(tr.doc.content.size - tail), -1).from;
    if (after) tr.insertText(after, caret);
    tr.setSelection(TextSelection.create(tr.doc, caret));
  }
  view.dispatch(tr.setMeta("paste", true).scrollIntoView());
}

/** A part of one line or one code block is copied bare, and anything more as markdown. */
export function copiedText({ content, openStart }: Slice) {
  let inner = content;
  for (let depth = 0; depth < openStart && inner.childCount === 1; depth++) {
    if (inner.child(0).isTextblock) return inner.child(0).textContent;
    inner = inner.child(0).content;
  }
  return write(content);
}
