/** Which rows a screen reader is told of, and in what words. */
import type { MarkedToken, Token } from "marked";
import { announce } from "./announcer";
import { parse } from "./markdown_lexer";
import type { Row } from "./row_store";

const MOST_AT_ONCE = 3;
const LONGEST = 2000;
const LINES = ["paragraph", "heading", "list_item"];

function spoken(tokens: Token[]): string {
  return tokens
    .map((token) => wordsOf(token as MarkedToken) + (LINES.includes(token.type) ? "\n" : ""))
    .join("");
}

function wordsOf(token: MarkedToken): string {
  switch (token.type) {
    case "br":
      return "\n";
    case "checkbox":
      return token.checked ? "Done: " : "To do: ";
    case "code":
      return "Code block.\n";
    case "list":
      return `\n${spoken(token.items)}`;
    case "table":
      return [token.header, ...token.rows]
        .map((cells) => `${cells.map((cell) => spoken(cell.tokens)).join(", ")}\n`)
        .join("");
    default:
      if ("tokens" in token && token.tokens) return spoken(token.tokens);
      return "text" in token ? token.text : "";
  }
}

function plainText(markdown: string) {
  const words = spoken(parse(markdown.slice(0, LONGEST).replace(/\r\n?/g, "\n")).blocks);
  return words.replace(/\n+/g, "\n").trim() + (markdown.length > LONGEST ? "… There is more." : "");
}

const WORDING: Record<string, (row: Row) => string> = {
  assistant: (row) => `${row.interrupted ? "Interrupted reply" : "Reply"}: ${plainText(row.text)}`,
  command: (row) => `${row.failed ? "Command failed" : "Command"}: ${plainText(row.text)}`,
  error: (row) => `Error: ${row.text.slice(0, LONGEST)}`,
};

const finished = (rows: Row[]) => rows.filter((row) => row.kind in WORDING && row.text && !row.live);

/** Rows are known by their order, as their keys can change when a connection is made anew. */
export class News {
  private known = new Set<number>();
  /** Rows above this are earlier pages. */
  private since = Number.NEGATIVE_INFINITY;

  /** `rows`, and all before them, are history. */
  beginWith(rows: Row[]) {
    this.known = new Set(finished(rows).map((row) => row.order));
    this.since = rows[0]?.order ?? Number.NEGATIVE_INFINITY;
  }

  tell(rows: Row[]) {
    const fresh = finished(rows).filter((row) => row.order >= this.since && !this.known.has(row.order));
    for (const row of fresh) this.known.add(row.order);
    for (const row of fresh.slice(-MOST_AT_ONCE)) announce(WORDING[row.kind]?.(row) ?? "");
  }
}
