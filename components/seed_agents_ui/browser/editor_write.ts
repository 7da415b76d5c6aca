/**
 * A document into text. Nothing is escaped: a paragraph is a line of the text as it was typed, inline markup
 * included, and every other block remembers how its markers were written.
 */
import type { Fragment, Node } from "@milkdown/prose/model";

const written = new WeakMap<Node, string>();

export const write = (blocks: Fragment) => blocks.content.map(writeBlock).join("\n");

export function writeBlock(node: Node): string {
  const text = written.get(node) ?? spell(node);
  written.set(node, text);
  return text;
}

function spell(node: Node): string {
  switch (node.type.name) {
    case "heading":
      return `${"#".repeat(node.attrs.level)} ${node.textContent}`;
    case "hr":
      return node.attrs.source;
    case "code_block":
      return code(node);
    case "blockquote":
      return lines(node)
        .map((line) => (line ? `> ${line}` : ">"))
        .join("\n");
    case "bullet_list":
    case "ordered_list":
      return node.children.map((each, index) => item(each, markerOf(node, index))).join("\n");
    case "table":
      return table(node);
    case "table_header_row":
    case "table_row":
      return row(node);
    default:
      return node.isTextblock ? node.textContent : write(node.content);
  }
}

const lines = (node: Node) => write(node.content).split("\n");

export const markerOf = (list: Node, index: number) =>
  `${list.type.name === "ordered_list" ? list.attrs.order + index : ""}${list.attrs.marker} `;

function item(node: Node, marker: string) {
  const { checked, indent } = node.attrs;
  const box = checked === null ? "" : `[${checked ? "x" : " "}] `;
  const [first, ...rest] = lines(node);
  const margin = indent ?? " ".repeat(marker.length);
  return [marker + box + first, ...rest.map((line) => line && margin + line)].join("\n");
}

function code(node: Node) {
  let fence: string = node.attrs.fence;
  const typed = node.textContent;
  // The person has typed the closing fence, and no new line after it yet.
  const text = typed.endsWith(`\n${fence}`) ? typed.slice(0, -fence.length - 1) : typed;
  // A line of the code that looks like the fence would end the block.
  for (const [, run = ""] of text.matchAll(/^ {0,3}(`{3,}|~{3,})[ \t]*$/gm)) {
    if (run.startsWith(fence)) fence = run + run[0];
  }
  return `${fence}${node.attrs.language}\n${text && `${text}\n`}${fence}`;
}

/** A row's cells, with any escaped bar left as written. */
export const cellsOf = (line: string) =>
  line
    .trim()
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => cell.trim());

const joined = (cells: string[]) => `| ${cells.join(" | ")} |`;

function row(node: Node) {
  // A cell can hold a bar or a line break in no other way.
  const cells = node.children.map((cell) =>
    cell.textContent.replace(/(?<!\\)\|/g, "\\|").replaceAll("\n", "<br>"),
  );
  const { source } = node.attrs;
  return source && joined(cellsOf(source)) === joined(cells) ? source : joined(cells);
}

function table(node: Node) {
  const [header, ...body] = node.children.map(writeBlock);
  const columns = node.child(0).childCount;
  const { rule } = node.attrs;
  const underline = cellsOf(rule).length === columns ? rule : joined(Array(columns).fill("---"));
  return [header, underline, ...body].join("\n");
}
