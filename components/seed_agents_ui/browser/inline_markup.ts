/** Finds the inline markup in a line that a person typed. Its markers stay part of the text. */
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

/** In order, and never overlapping. */
export function* stylesOf(text: string): Generator<[start: number, end: number, name: string]> {
  if (text.length > MAX_STYLED_LENGTH || text.includes("\n")) return;
  for (const match of text.matchAll(MARKUP)) {
    const [name = "", , marker = 0] = STYLES[match.slice(1).findIndex(Boolean)] ?? [];
    const [start, end] = [match.index, match.index + match[0].length];
    if (marker) yield [start, start + marker, "marker"];
    yield [start + marker, end - marker, name];
    if (marker) yield [end - marker, end, "marker"];
  }
}
