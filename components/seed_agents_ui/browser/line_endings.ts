/** An editor knows only lines. This gives them back the endings, and the byte order mark, of their file. */
import { diff } from "@codemirror/merge";

const BOM = "\uFEFF";
const ENDING = /\r\n|\n|\r/g;
const DIFF_MS = 1000;

export const linesOf = (text: string) => text.slice(text.startsWith(BOM) ? 1 : 0).split(ENDING);

export function joinLike(source: string, lines: string[]) {
  const endings: string[] = source.match(ENDING) ?? [];
  const counts = new Map<string, number>();
  for (const ending of endings) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  const usual = [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "\n";
  const mark = source.startsWith(BOM) ? BOM : "";
  if (counts.size < 2) return mark + lines.join(usual);

  const old = linesOf(source);
  const shorter = Math.min(old.length, lines.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === lines[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  const middle = (all: string[]) => all.slice(head, all.length - tail);
  const origins = originsOf(middle(lines), middle(old));
  const changed = origins.map((origin) => (origin < 0 ? usual : (endings[head + origin] ?? usual)));
  // The last line has no ending, but may be followed by new ones.
  const own = [...endings, usual].slice(0, head).concat(changed, endings.slice(old.length - tail));
  let previous = "";
  const ended = lines.map((line, at) => {
    if (at === lines.length - 1) return line;
    const ending = own[at] ?? usual;
    // CR and then an empty line's LF would be read as one ending.
    previous = previous === "\r" && !line && ending === "\n" ? "\r\n" : ending;
    return line + previous;
  });
  return mark + ended.join("");
}

/** For each line, the number of the old line that it is or replaces, or -1. */
function originsOf(lines: string[], old: string[]) {
  // The diff compares characters, so each distinct line stands as one, two code units long.
  const symbols = new Map<string, string>();
  function symbol(line: string) {
    if (!symbols.has(line)) symbols.set(line, String.fromCodePoint(0x10000 + (symbols.size % 0x100000)));
    return symbols.get(line);
  }
  const changes = diff(old.map(symbol).join(""), lines.map(symbol).join(""), { timeout: DIFF_MS });
  // A line may also have moved, or been missed by a diff in a hurry.
  const removed = new Map<string | undefined, number[]>();
  for (const { fromA, toA } of changes.toReversed()) {
    for (let at = toA / 2 - 1; at >= fromA / 2; at--) {
      const alike = removed.get(old[at]) ?? [];
      alike.push(at);
      removed.set(old[at], alike);
    }
  }
  const origins: number[] = [];
  let next = 0;
  for (const { fromB, toA, toB } of changes) {
    while (origins.length < fromB / 2) origins.push(next++);
    while (origins.length < toB / 2) {
      const replaced = next < toA / 2 ? next++ : -1;
      origins.push(removed.get(lines[origins.length])?.pop() ?? replaced);
    }
    next = toA / 2;
  }
  while (origins.length < lines.length) origins.push(next++);
  return origins;
}
