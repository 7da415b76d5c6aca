/** Markdown into tokens, with the dialect that chat needs, and without reading a growing text twice. */
import {
  Lexer,
  type Links,
  Marked,
  type MarkedToken,
  type Token,
  Tokenizer,
  type TokenizerExtension,
  type Tokens,
} from "marked";
import { REFERENCE } from "./seed_address";

export interface MathsToken {
  type: "maths";
  raw: string;
  text: string;
  display: boolean;
}

export interface ReferenceToken {
  type: "reference";
  raw: string;
  link: string;
  isEmbed: boolean;
}

const DISPLAY_BLOCK = /^ {0,3}(?:\$\$((?:[^$\\]|\\[\s\S])+?)\$\$|\\\[([\s\S]+?)\\\])[ \t]*(?:\n|$)/;
const DISPLAY_INLINE = /^\$\$((?:[^$\\]|\\[\s\S])+?)\$\$(?![$\d])|^\\\[([\s\S]+?)\\\]/;
const PARENTHESES = /^\\\(([\s\S]+?)\\\)/;
// A formula hugs its dollars, ends as formulas end, and has no word or number right after it.
const DOLLARS = /^\$(?![\s$,.;:)*/])((?:[^$\\\n`]|\\.)*?(?:[\p{L}\d)\]}|'!]|\^[*+-]|\\\W))\$(?![\w{(])/u;
const TEX = /[\\^_={}<>+]/;

const readsAsProse = (text: string) => !TEX.test(text) && /\s\p{L}{2}|^\d.*[\p{L}]{2}|\*\*/u.test(text);

function maths(match: RegExpExecArray | null, display: boolean): MathsToken | undefined {
  const text = match?.[1] ?? match?.[2];
  if (!match || !text) return;
  // `\[1\]` is more often a pair of escaped brackets.
  if (match[2] && !TEX.test(text) && !text.includes("\n")) return;
  if (match[0].startsWith("$") && readsAsProse(text)) return;
  return { type: "maths", raw: match[0], text: text.trim(), display };
}

const afterWord = (tokens: Token[]) => /[A-Za-z\d]/.test(tokens.at(-1)?.raw.at(-1) ?? "");

const blockMaths: TokenizerExtension = {
  name: "maths",
  level: "block",
  tokenizer: (source) => maths(DISPLAY_BLOCK.exec(source), true),
};

const inlineMaths: TokenizerExtension = {
  name: "maths",
  level: "inline",
  start: (source) => source.indexOf("$"),
  tokenizer: (source, tokens) =>
    maths(DISPLAY_INLINE.exec(source), true) ??
    maths(PARENTHESES.exec(source) ?? (afterWord(tokens) ? null : DOLLARS.exec(source)), false),
};

/** `2*3*4` and `__init__` are not emphasis. */
const plainMarks: TokenizerExtension = {
  name: "plainMarks",
  level: "inline",
  tokenizer(source, tokens) {
    const [raw] =
      /^__[a-z][a-z\d_]*__/.exec(source) ??
      ((afterWord(tokens) && /^\*(?=[A-Za-z\d(])|^\*\*(?=\d)/.exec(source)) || []);
    return raw ? { type: "text", raw, text: raw } : undefined;
  },
};

const STARTS_REFERENCE = new RegExp(`^${REFERENCE.source}`);
const BARE_ADDRESS = /^(?:hm|ipfs):\/\/[^\s<>()`*]*[^\s<>()`*.,;:!?'"~]/;

/** Mentions and embeds, and Seed addresses that are links as bare web addresses are. */
const seedAddresses: TokenizerExtension = {
  name: "reference",
  level: "inline",
  start: (source) => source.search(/(?:hm|ipfs):\/\//),
  tokenizer(source) {
    if (this.lexer.state.inLink) return;
    const [raw, link, comment] = STARTS_REFERENCE.exec(source) ?? [];
    if (raw) return { type: "reference", raw, link, isEmbed: Boolean(comment) };
    const [href] = BARE_ADDRESS.exec(source) ?? [];
    if (href) return { type: "link", raw: href, href, tokens: [{ type: "text", raw: href, text: href }] };
  },
};

/** A long table is drawn in parts, so a cell's text is read only when its tokens are asked for. */
function table(this: Tokenizer, source: string) {
  const { lexer } = this;
  const queued = lexer.inlineQueue.length;
  const token = Tokenizer.prototype.table.call(this, source);
  if (!token) return;
  lexer.inlineQueue.length = queued + token.header.length;
  token.rows = token.rows.map((cells) => cells.map((cell) => new LateCell(cell, lexer)));
  return token;
}

class LateCell implements Tokens.TableCell {
  text: string;
  header = false;
  align: Tokens.TableCell["align"];
  #lexer: Lexer;
  #tokens?: Token[];

  constructor({ text, align }: Tokens.TableCell, lexer: Lexer) {
    this.text = text;
    this.align = align;
    this.#lexer = lexer;
  }

  get tokens() {
    try {
      this.#tokens ??= this.#lexer.inlineTokens(this.text);
    } catch {
      // Thousands of nested marks overflow the lexer's stack.
      this.#tokens = [{ type: "text", raw: this.text, text: this.text }];
    }
    return this.#tokens;
  }
}

// A tokenizer that returns undefined matches nothing; false hands over to the built-in one.
const { defaults: options } = new Marked({
  breaks: true,
  extensions: [blockMaths, inlineMaths, plainMarks, seedAddresses],
  tokenizer: {
    table,
    html: () => undefined,
    tag: () => undefined,
    // One tilde means "about" or the home folder.
    del: (source) => (source.startsWith("~~") ? false : undefined),
  },
});

function lex(text: string, links: Links) {
  const lexer = new Lexer(options);
  Object.assign(lexer.tokens.links, links);
  return lexer.lex(text);
}

export interface Parsed {
  text: string;
  blocks: Token[];
  links: Links;
  /** How many blocks, and how many characters, no later text can change. */
  closed: { blocks: number; length: number };
}

const NOTHING: Parsed = { text: "", blocks: [], links: {}, closed: { blocks: 0, length: 0 } };

/** The last two blocks stay open: a paragraph `2` joins the list above it once it reads `2.`. */
function openFrom(blocks: Token[]) {
  const last = blocks.findLastIndex((block) => block.type !== "space");
  return Math.max(
    0,
    blocks.findLastIndex((block, index) => index < last && block.type !== "space"),
  );
}

/** A growing table is one open block, but only its last row can change. The others are left out and put back. */
function lexAfterKnownRows(rest: string, known: Parsed) {
  const table = known.blocks.at(-1) as MarkedToken | undefined;
  if (table?.type !== "table" || table.rows.length < 2 || !known.text.endsWith(table.raw)) return;
  const lines = table.raw.split(/(?<=\n)/);
  const [head, done] = [lines.slice(0, 2).join(""), lines.slice(2, table.rows.length + 1).join("")];
  const cut = known.text.length - known.closed.length - table.raw.length + head.length;
  const tail = lex(rest.slice(0, cut) + rest.slice(cut + done.length), known.links);
  const grown = tail[known.blocks.length - known.closed.blocks - 1] as MarkedToken | undefined;
  if (grown?.type !== "table" || !grown.raw.startsWith(head)) return;
  grown.rows = [...table.rows.slice(0, -1), ...grown.rows];
  grown.raw = head + done + grown.raw.slice(head.length);
  return tail;
}

/** Where `text` continues `before`, only its open blocks are read again. */
export function parse(text: string, before = NOTHING): Parsed {
  const known = text.startsWith(before.text) ? before : NOTHING;
  const rest = text.slice(known.closed.length);
  const tail = lexAfterKnownRows(rest, known) ?? lex(rest, known.links);
  // A link definition applies to the text above it too.
  if (known !== NOTHING && /^ {0,3}\[.+\]:/m.test(rest)) return parse(text);

  const open = openFrom(tail);
  const closedText = tail.slice(0, open).reduce((all, block) => all + block.raw, "");
  return {
    text,
    blocks: [...known.blocks.slice(0, known.closed.blocks), ...tail],
    links: tail.links,
    closed: rest.startsWith(closedText)
      ? { blocks: known.closed.blocks + open, length: known.closed.length + closedText.length }
      : known.closed,
  };
}
