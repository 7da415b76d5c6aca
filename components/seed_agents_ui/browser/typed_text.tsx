/**
 * A sent message, with the blocks that the editor showed. It is read by the editor's own reader, because
 * markdown would renumber lists, drop table cells and take ordinary characters for markup.
 */
import { type Node, type NodeSpec, Schema } from "@milkdown/prose/model";
import { type ComponentProps, Fragment, type ReactNode, useMemo } from "react";
import { lineOf, REFERENCE_SPEC, read } from "./editor_read";
import { stylesOf } from "./inline_markup";
import { CodeBlock } from "./markdown_code";
import { Reference } from "./seed_reference";

const holding = (content: string, ...names: string[]): NodeSpec => ({
  group: "block",
  content,
  attrs: Object.fromEntries(names.map((name) => [name, { default: null }])),
});

/** The editor's own schema comes with the whole editor, which is loaded only for writing. */
const schema = new Schema({
  nodes: {
    doc: { content: "block*" },
    text: { group: "inline" },
    reference: REFERENCE_SPEC,
    paragraph: holding("inline*"),
    heading: holding("inline*", "level"),
    hr: holding("", "source"),
    code_block: holding("text*", "fence", "language"),
    blockquote: holding("block*"),
    bullet_list: holding("block*", "marker"),
    ordered_list: holding("block*", "marker", "order"),
    list_item: holding("block*", "checked", "indent"),
    table: holding("block*", "rule"),
    table_header_row: holding("block*", "source"),
    table_row: holding("block*", "source"),
    table_header: holding("block*"),
    table_cell: holding("block*"),
  },
});

function styled(line: Node) {
  const between = (from: number, to?: number) =>
    line
      .cut(from, to)
      .children.map(
        ({ text, attrs }, index) =>
          text ?? <Reference key={index} link={attrs.link} isEmbed={attrs.isEmbed} />,
      );
  const parts: ReactNode[] = [];
  let at = 0;
  for (const [start, end, name] of stylesOf(lineOf(line))) {
    parts.push(
      between(at, start),
      <span key={start} data-style={name}>
        {between(start, end)}
      </span>,
    );
    at = end;
  }
  return [...parts, between(at)];
}

/** Neighbouring lines share a paragraph. Blank lines around it give way to its margins. */
function paragraph(lines: Node[], key: number) {
  const filled = (line: Node) => line.childCount > 0;
  const shown = lines.slice(lines.findIndex(filled), lines.findLastIndex(filled) + 1);
  return (
    shown.length > 0 && (
      <p key={key}>
        {shown.map((line, index) => (
          <Fragment key={index}>
            {index > 0 && "\n"}
            {styled(line)}
          </Fragment>
        ))}
      </p>
    )
  );
}

function blocks(nodes: readonly Node[]) {
  const groups: (Node | Node[])[] = [];
  for (const node of nodes) {
    const last = groups.at(-1);
    if (node.type.name !== "paragraph") groups.push(node);
    else if (Array.isArray(last)) last.push(node);
    else groups.push([node]);
  }
  return groups.map((group, key) => (Array.isArray(group) ? paragraph(group, key) : block(group, key)));
}

const CONTAINERS: Record<string, "blockquote" | "ul" | "tr" | "th"> = {
  blockquote: "blockquote",
  bullet_list: "ul",
  table_header_row: "tr",
  table_row: "tr",
  table_header: "th",
};

function block(node: Node, key: number): ReactNode {
  const { level, language, order, checked } = node.attrs;
  switch (node.type.name) {
    case "heading": {
      const Heading = `h${level}` as "h1";
      return <Heading key={key}>{styled(node)}</Heading>;
    }
    case "hr":
      return <hr key={key} />;
    case "code_block":
      return <CodeBlock key={key} code={node.textContent} info={language.trim()} />;
    case "ordered_list":
      return (
        <ol key={key} start={order}>
          {blocks(node.children)}
        </ol>
      );
    case "list_item":
      return (
        <li key={key}>
          {checked !== null && <input type="checkbox" checked={checked} aria-label="Done" disabled />}
          {blocks(node.children)}
        </li>
      );
    case "table":
      return (
        <div key={key} className="sa-table">
          <table>
            <tbody>{blocks(node.children)}</tbody>
          </table>
        </div>
      );
    default: {
      const Container = CONTAINERS[node.type.name] ?? "td";
      return <Container key={key}>{blocks(node.children)}</Container>;
    }
  }
}

export function TypedText({ text, ...props }: { text: string } & ComponentProps<"div">) {
  return (
    <div dir="auto" {...props}>
      {useMemo(() => blocks(read(schema, text)), [text])}
    </div>
  );
}
