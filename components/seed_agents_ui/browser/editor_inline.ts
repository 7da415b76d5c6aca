/** Inline markup stays in the text, character for character. This only styles it. */
import type { Node } from "@milkdown/prose/model";
import { type Command, Plugin, TextSelection } from "@milkdown/prose/state";
import { Decoration, DecorationSet } from "@milkdown/prose/view";
import { lineOf } from "./editor_read";
import { stylesOf } from "./inline_markup";

function stylesIn(doc: Node, from: number, to: number) {
  const found: Decoration[] = [];
  doc.nodesBetween(from, to, (node, position) => {
    if (!node.isTextblock) return true;
    if (node.type.spec.code) return false;
    for (const [start, end, name] of stylesOf(lineOf(node))) {
      found.push(Decoration.inline(position + 1 + start, position + 1 + end, { class: `sa-editor-${name}` }));
    }
    return false;
  });
  return found;
}

export const inlineStyles = () =>
  new Plugin<DecorationSet>({
    state: {
      init: (_, { doc }) => DecorationSet.create(doc, stylesIn(doc, 0, doc.content.size)),
      apply({ doc, before, mapping, docChanged }, styles) {
        if (!docChanged) return styles;
        const mapped = styles.map(mapping, doc);
        const start = before.content.findDiffStart(doc.content) ?? 0;
        const end = before.content.findDiffEnd(doc.content)?.b ?? doc.content.size;
        const grown = Math.max(0, doc.content.size - before.content.size);
        const $from = doc.resolve(Math.min(start, end));
        const $to = doc.resolve(Math.min(Math.max(start + grown, end), doc.content.size));
        const [from, to] = [$from.depth ? $from.before() : $from.pos, $to.depth ? $to.after() : $to.pos];
        return mapped.remove(mapped.find(from, to)).add(doc, stylesIn(doc, from, to));
      },
    },
    props: {
      decorations(state) {
        return this.getState(state);
      },
    },
  });

/** Puts `marker` on both sides of the selection, or takes it away. */
export const toggleMarkup =
  (marker: string): Command =>
  (state, dispatch) => {
    const { $from, $to } = state.selection;
    if (!$from.sameParent($to) || !$from.parent.isTextblock || $from.parent.type.spec.code) return true;
    const selected = state.doc.textBetween($from.pos, $to.pos, "", "\ufffc");
    // Markers count only where they touch a word.
    const to = $from.pos + selected.trimEnd().length;
    const from = to - selected.trim().length;
    const [text, size, { tr }] = [lineOf($from.parent), marker.length, state];
    const marked = text.endsWith(marker, from - $from.start()) && text.startsWith(marker, to - $from.start());
    if (marked) tr.delete(to, to + size).delete(from - size, from);
    else tr.insertText(marker, to).insertText(marker, from);
    const shift = marked ? -size : size;
    dispatch?.(tr.setSelection(TextSelection.create(tr.doc, from + shift, to + shift)));
    return true;
  };
