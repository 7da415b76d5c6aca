/** Seed addresses, and the markdown that mentions or embeds what is at one. */
const ACCOUNT = "z6Mk[1-9A-HJ-NP-Za-km-z]{44}";
const GATEWAY = new RegExp(
  `^https?://[^/\\s]+/hm/(?:profile/(${ACCOUNT})/?$|(?=${ACCOUNT}(?:[/?#]|$)))`,
  "i",
);
const PERSON = new RegExp(`^hm://(${ACCOUNT})(?:/|/:profile)?(?:\\?.*)?$`);

/** A mention, or with its comment an embed. */
export const REFERENCE = /<(hm:\/\/[^\s<>]+)>( <!-- type:Embed(?: attrs:\{[^<>]*\})? -->)?/;

export const mentionOf = (link: string) => `<${link}>`;
export const embedOf = (link: string) => `<${link}> <!-- type:Embed attrs:{"view":"Content"} -->`;
export const personIn = (link: string) => PERSON.exec(link)?.[1];

/** The `hm://` form of a pasted address or gateway link. */
export function addressIn(pasted: string) {
  const link = pasted
    .replace(/^<(.*)>$/, "$1")
    .replace(GATEWAY, (_, person) => (person ? `hm://${person}/:profile` : "hm://"))
    .replace(/^hm:/i, "hm:");
  return /^hm:\/\/[\w.-]+(?:[/?#][^\s<>]*)?$/.test(link) ? link : undefined;
}

export type Piece = string | { source: string; link: string; isEmbed: boolean };

const CODE_OR_REFERENCE = new RegExp(`\`[^\`]+\`|(?<!\\\\)${REFERENCE.source}`, "g");

/** A line's text and references. An embed is a line of its own, so one among words is only a mention. */
export function piecesOf(line: string, mayEmbed: boolean): Piece[] {
  if (!line.includes("<hm://") || line.includes("\n")) return line ? [line] : [];
  const pieces: Piece[] = [];
  let at = 0;
  for (const { 0: whole, 1: link, 2: comment, index } of line.matchAll(CODE_OR_REFERENCE)) {
    if (!link) continue;
    const isEmbed = mayEmbed && Boolean(comment) && whole === line;
    const source = isEmbed ? whole : mentionOf(link);
    pieces.push(line.slice(at, index), { source, link, isEmbed });
    at = index + source.length;
  }
  return [...pieces, line.slice(at)].filter(Boolean);
}
