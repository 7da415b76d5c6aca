/** Mentions and embeds in the editor: each is one object, whose text is its markdown. */
import type { Node } from "@milkdown/prose/model";
import { Plugin, TextSelection, type Transaction } from "@milkdown/prose/state";
import type { EditorView, NodeViewConstructor } from "@milkdown/prose/view";
import { $node } from "@milkdown/utils";
import AtSign from "lucide-react/dist/esm/icons/at-sign.mjs";
import FileText from "lucide-react/dist/esm/icons/file-text.mjs";
import { insertText } from "./editor_paste";
import { inlineOf, lineOf, REFERENCE_SPEC } from "./editor_read";
import { addressIn, embedOf, mentionOf } from "./seed_address";
import type { Slash, SlashCommand } from "./slash_menu";

/** An empty element in the editor, for React to draw a reference in. */
export interface Slot {
  key: number;
  element: HTMLElement;
  link: string;
  isEmbed: boolean;
  replaceWith(text: string): void;
}

export const referenceSchema = $node("reference", () => ({
  ...REFERENCE_SPEC,
  toDOM: ({ attrs }) => ["span", attrs.source],
  parseMarkdown: { match: () => false, runner() {} },
  toMarkdown: { match: () => false, runner() {} },
}));

const isInteractive = ({ target }: Event) =>
  target instanceof Element && Boolean(target.closest("a, button, .sa-embed-text"));

export function referenceViews(onChange: (slots: Slot[]) => void): NodeViewConstructor {
  let slots: Slot[] = [];
  let made = 0;
  return ({ attrs: { link, isEmbed } }, view, getPos) => {
    const element = document.createElement("span");
    function select(from: number, to: number) {
      const at = getPos() ?? 0;
      view.dispatch(view.state.tr.setSelection(TextSelection.create(view.state.doc, at + from, at + to)));
    }
    // A card may fill its field. Clicking the field to write must not select the card, for typing to replace.
    element.addEventListener("mousedown", (event) => {
      if (isInteractive(event)) return;
      event.preventDefault();
      select(1, 1);
      view.focus();
    });
    function replaceWith(text: string) {
      select(0, 1);
      insertText(view, text);
      view.focus();
    }
    slots = [...slots, { key: made++, element, link, isEmbed, replaceWith }];
    onChange(slots);
    return {
      dom: element,
      ignoreMutation: () => true,
      stopEvent: (event) => event.type === "mousedown" || isInteractive(event),
      destroy() {
        slots = slots.filter((slot) => slot.element !== element);
        onChange(slots);
      },
    };
  };
}

function settle(tr: Transaction, line: Node, start: number, mayEmbed: boolean) {
  const at = (offset: number) => tr.mapping.map(start + offset);
  line.forEach((child, offset) => {
    if (child.isText) {
      const pieces = inlineOf(line.type.schema, child.text ?? "", mayEmbed);
      if (pieces.some((piece) => !piece.isText))
        tr.replaceWith(at(offset), at(offset + child.nodeSize), pieces);
    } else if (child.attrs.isEmbed && !mayEmbed) {
      tr.replaceWith(
        at(offset),
        at(offset + 1),
        inlineOf(line.type.schema, mentionOf(child.attrs.link), false),
      );
    } else if (child.attrs.isEmbed) {
      if (offset > 0 && !line.childBefore(offset).node?.attrs.isEmbed) tr.split(at(offset));
      if (offset + 1 < line.content.size) tr.split(at(offset + 1));
    }
  });
}

/** Turns markdown that was typed or pasted into a reference, and keeps each embed on a line of its own. */
export const settleReferences = () =>
  new Plugin({
    appendTransaction(_, before, { doc, tr }) {
      const start = before.doc.content.findDiffStart(doc.content);
      if (start === null) return;
      const end = before.doc.content.findDiffEnd(doc.content)?.b ?? start;
      doc.nodesBetween(Math.min(start, end), Math.max(start, end), (node, position, parent) => {
        if (!node.isTextblock || node.type.spec.code) return !node.isTextblock;
        settle(tr, node, position + 1, node.type.name === "paragraph" && !parent?.type.spec.tableRole);
        return false;
      });
      return tr.docChanged ? tr : undefined;
    },
  });

const KINDS = [
  { name: "embed", label: "Embed a Seed page", Icon: FileText, spell: embedOf },
  { name: "mention", label: "Mention", Icon: AtSign, spell: mentionOf },
];

function insert(view: EditorView, source: string) {
  const { schema, tr, selection } = view.state;
  const [node] = inlineOf(schema, source, true) as [Node];
  const spaced = node.attrs.isEmbed ? node : [node, schema.text(" ")];
  tr.insert(selection.from, spaced);
  if (node.attrs.isEmbed && selection.$from.depth === 1 && !selection.$from.nodeAfter)
    tr.split(selection.from + 1);
  view.dispatch(tr.scrollIntoView());
}

/** Each asks for its link by leaving its name in the text. */
export const referenceCommands = (view: EditorView): SlashCommand[] =>
  KINDS.map((kind) => ({ ...kind, run: () => view.dispatch(view.state.tr.insertText(`/${kind.name} `)) }));

/** The menu after `/embed `, `/mention `, or a slash with a link right after it. */
export function linkMenu(view: EditorView): Slash | undefined {
  const { $from } = view.state.selection;
  const before = lineOf($from.parent).slice(0, $from.parentOffset);
  const [typed, name, pasted = ""] = /(?<=^|\s)\/(?:(embed|mention) )?(\S*)$/.exec(before) ?? [];
  const link = addressIn(pasted);
  if (!typed || !(name || link) || (!link && typed !== before && name === "embed")) return;
  const blocks = KINDS.filter((kind) => !name || kind.name === name).map((kind) => ({
    ...kind,
    label: link ? kind.label : "Paste a Seed link",
    run: () => (link ? insert(view, kind.spell(link)) : view.dispatch(view.state.tr.insertText(typed))),
  }));
  const erase = () => view.dispatch(view.state.tr.delete($from.pos - typed.length, $from.pos));
  return { query: "", blocks, alone: true, erase, anchor: view.coordsAtPos($from.pos - typed.length) };
}
