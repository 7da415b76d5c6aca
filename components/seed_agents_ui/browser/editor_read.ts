/**
 * Text into a document that `write` turns back into the very same text. Lines become a heading, list, quote,
 * code or table only if that holds for them, and otherwise stay plain lines.
 */
import type { Attrs, Node, NodeSpec, Schema } from "@milkdown/prose/model";
import { cellsOf, writeBlock } from "./editor_write";
import { piecesOf } from "./seed_address";

/** Longer text stays plain, with many lines to a paragraph: each element costs time at every keystroke. */
const MAX_STRUCTURED_LINES = 1000;
const LINES_PER_PARAGRAPH = 50;
const MAX_DEPTH = 12;

export const FENCE = /^(`{3,}|~{3,})([^`]*)$/;
export const DIVIDER = /^(-{3,}|\*{3,}|_{3,})$/;
const HEADING = /^(#{1,6}) (.*)$/s;
const ITEM = /^(?:([-*+])|(\d{1,9})([.)])) (?:\[([ x])\] )?(.*)$/s;
const QUOTED = /^>( |$)/;
const TABLE_ROW = /^\|.*\|$/;

/** A block and the index of the line after it. With no block, the lines up to there are plain. */
type Found = [Node | undefined, number] | undefined;

export const linesOf = (text: string) => text.split(/\r\n?|\n/);

export function read(schema: Schema, text: string, { plain = false } = {}): Node[] {
  const lines = linesOf(text);
  const long = lines.length > MAX_STRUCTURED_LINES;
  if (!plain && !long) return new Reader(schema, lines, 0).blocks();
  const size = long ? LINES_PER_PARAGRAPH : 1;
  return Array.from({ length: Math.ceil(lines.length / size) }, (_, index) =>
    textblock(schema, "paragraph", lines.slice(index * size, (index + 1) * size).join("\n")),
  );
}

export const REFERENCE_SPEC: NodeSpec = {
  group: "inline",
  inline: true,
  attrs: { source: {}, link: {}, isEmbed: {} },
  leafText: ({ attrs }) => attrs.source,
};

export const inlineOf = (schema: Schema, line: string, mayEmbed: boolean) =>
  piecesOf(line, mayEmbed).map((piece) =>
    typeof piece === "string" ? schema.text(piece) : schema.node("reference", piece),
  );

/** A block's text with one character for each reference, so that offsets in it are positions. */
export const lineOf = (block: Node) => block.textBetween(0, block.content.size, "", "\ufffc");

function textblock(schema: Schema, type: string, text = "", attrs?: Attrs) {
  if (type === "code_block") return schema.node(type, attrs, text ? schema.text(text) : undefined);
  return schema.node(type, attrs, inlineOf(schema, text, type === "paragraph"));
}

class Reader {
  constructor(
    private schema: Schema,
    private lines: string[],
    private depth: number,
  ) {}

  blocks(): Node[] {
    const blocks: Node[] = [];
    for (let at = 0; at < this.lines.length; ) {
      const [block, end] = (this.depth < MAX_DEPTH && this.find(at)) || [undefined, at + 1];
      const source = this.lines.slice(at, end);
      if (block && writeBlock(block) === source.join("\n")) blocks.push(block);
      else blocks.push(...source.map((line) => this.paragraph(line)));
      at = end;
    }
    return blocks;
  }

  private line = (at: number) => this.lines[at] ?? "";
  private paragraph = (text?: string) => textblock(this.schema, "paragraph", text);
  private inner = (lines: string[]) => new Reader(this.schema, lines, this.depth + 1).blocks();

  private endOf(start: number, belongs: (line: string) => boolean) {
    let end = start;
    while (end < this.lines.length && belongs(this.line(end))) end++;
    return end;
  }

  private find(at: number): Found {
    const line = this.line(at);
    const [, hashes, title] = HEADING.exec(line) ?? [];
    if (hashes) return [textblock(this.schema, "heading", title, { level: hashes.length }), at + 1];
    // Under a line of text, dashes underline it.
    if (DIVIDER.test(line) && !this.line(at - 1)) return [this.schema.node("hr", { source: line }), at + 1];
    return this.code(at) ?? this.quote(at) ?? this.list(at) ?? this.table(at);
  }

  private code(at: number): Found {
    const [, fence, language] = FENCE.exec(this.line(at)) ?? [];
    if (!fence) return;
    const close = this.lines.indexOf(fence, at + 1);
    if (close < 0) return [undefined, this.lines.length];
    const text = this.lines.slice(at + 1, close).join("\n");
    return [textblock(this.schema, "code_block", text, { fence, language }), close + 1];
  }

  private quote(at: number): Found {
    const end = this.endOf(at, (line) => QUOTED.test(line));
    if (end === at) return;
    const lines = this.lines.slice(at, end).map((line) => line.slice(2));
    return [this.schema.node("blockquote", null, this.inner(lines)), end];
  }

  private list(start: number): Found {
    const [, bullet, number, delimiter] = ITEM.exec(this.line(start)) ?? [];
    const [marker, order] = [bullet ?? delimiter, Number(number)];
    if (!marker) return;
    const items: Node[] = [];
    let at = start;
    while (this.line(at).startsWith(`${bullet ? "" : order + items.length}${marker} `)) {
      const [item, end] = this.item(at);
      items.push(item);
      at = end;
    }
    if (!items.length) return;
    return [this.schema.node(bullet ? "bullet_list" : "ordered_list", { marker, order }, items), at];
  }

  private item(at: number): [Node, number] {
    const [, , , , box, text] = ITEM.exec(this.line(at)) ?? [];
    const next = this.line(this.endOf(at + 1, (line) => !line));
    const indent = /^[ \t]+/.exec(next)?.[0] ?? null;
    let end = indent ? this.endOf(at + 1, (line) => !line || line.startsWith(indent)) : at + 1;
    while (!this.line(end - 1)) end--;
    const body = this.inner(this.lines.slice(at + 1, end).map((line) => line.slice(indent?.length)));
    const attrs = { checked: box ? box === "x" : null, indent };
    return [this.schema.node("list_item", attrs, [this.paragraph(text), ...body]), end];
  }

  private table(at: number): Found {
    const rule = this.line(at + 1);
    if (!TABLE_ROW.test(rule)) return;
    const columns = cellsOf(rule);
    if (!columns.length || !columns.every((cell) => /^:?-+:?$/.test(cell))) return;
    const end = this.endOf(at, (line) => TABLE_ROW.test(line) && cellsOf(line).length === columns.length);
    if (end < at + 3) return;
    const row = (type: string, cell: string, source: string) =>
      this.schema.node(
        type,
        { source },
        cellsOf(source).map((text) => this.schema.node(cell, null, this.paragraph(text))),
      );
    const header = row("table_header_row", "table_header", this.line(at));
    const body = this.lines.slice(at + 2, end).map((line) => row("table_row", "table_cell", line));
    return [this.schema.node("table", { rule }, [header, ...body]), end];
  }
}
