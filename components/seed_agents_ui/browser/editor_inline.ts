/** Inline markup stays in the text, character for character. This only styles it. */
import type { Node } from "@milkdown/prose/model";
import { type Command, Plugin, TextSelection } from "@milkdown/prose/state";
import { Decoration, DecorationSet } from "@milkdown/prose/view";

const between = (mark: string, sign: string) =>
  String.raw`(?<![\p{L}\p{N}\\/${sign}])${mark}(?![\s${sign}])[^${sign}\n]+(?<!\s)${mark}(?![\p{L}\p{N}${sign}])`;

/** Each style's pattern, and the length of the markers at its two ends. */
const STYLES: [name: string, pattern: string, marker: number][] = [
  ["code", "`[^`\\n]+`", 1],
  ["link", String.raw`\b(?:https?|hm|ipfs)://[^\s<>)\]]+`, 0],
  ["strong", between(String.raw`\*\*`, "*"), 2],
  ["em", between(String.raw`\*`, "*"), 1],
  ["em", between("_", "_"), 1],
  ["del", between("~~", "~"), 2],
];
const MARKUP = new RegExp(STYLES.map(([, pattern]) => `(${pattern})`).join("|"), "gu");
/** A paragraph this long is a pasted log or file. */
const MAX_STYLED_LENGTH = 4000;

function stylesIn(doc: Node, from: number, to: number) {
  const found: Decoration[] = [];
  const style = (start: number, end: number, name: string) =>
    found.push(Decoration.inline(start, end, { class: `sa-editor-${name}` }));
  doc.nodesBetween(from, to, (node, position) => {
    if (!node.isTextblock) return true;
    const text = node.textContent;
    if (node.type.spec.code || text.length > MAX_STYLED_LENGTH || text.includes("\n")) return false;
    for (const match of text.matchAll(MARKUP)) {
      const [name = "", , marker = 0] = STYLES[match.slice(1).findIndex(Boolean)] ?? [];
      const start = position + 1 + match.index;
      const end = start + match[0].length;
      style(start + marker, end - marker, name);
      if (!marker) continue;
      style(start, start + marker, "marker");
      style(end - marker, end, "marker");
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
    const selected = state.doc.textBetween($from.pos, $to.pos);
    // Markers count only where they touch a word.
    const to = $from.pos + selected.trimEnd().length;
    const from = to - selected.trim().length;
    const [text, size, { tr }] = [$from.parent.textContent, marker.length, state];
    const marked = text.endsWith(marker, from - $from.start()) && text.startsWith(marker, to - $from.start());
    if (marked) tr.delete(to, to + size).delete(from - size, from);
    else tr.insertText(marker, to).insertText(marker, from);
    const shift = marked ? -size : size;
    dispatch?.(tr.setSelection(TextSelection.create(tr.doc, from + shift, to + shift)));
    return true;
  };
