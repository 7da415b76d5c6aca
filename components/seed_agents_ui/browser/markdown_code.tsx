import type { RootContent } from "hast";
import { memo, type ReactNode } from "react";
import { CopyButton } from "./copy_button";
import { GrowingText } from "./growing_text";
import { lazyModule } from "./lazy";
import { isAtAnEnd, useTurn } from "./turns";

const useHighlighter = lazyModule(() => import("./highlighter"));

const PIECE_LINES = { least: 30, most: 150 };
const MAX_HIGHLIGHTED_PIECE = 20_000;
/** In characters. Shorter code is drawn all at once. */
const LONG_CODE = 10_000;

/** Long code is highlighted in pieces, cut before a top-level line, so a new line redoes only the last. */
function pieces(code: string) {
  const found: string[] = [];
  let lines: string[] = [];
  for (const line of code.split("\n")) {
    const topLevel = lines.at(-1) === "" && /^\S/.test(line);
    if (lines.length >= (topLevel ? PIECE_LINES.least : PIECE_LINES.most)) {
      found.push(lines.join("\n"));
      lines = [];
    }
    lines.push(line);
  }
  return [...found, lines.join("\n")];
}

const draw = (nodes: RootContent[]): ReactNode =>
  nodes.map((node, index) =>
    node.type === "element" ? (
      <span key={index} className={(node.properties.className as string[]).join(" ")}>
        {draw(node.children)}
      </span>
    ) : (
      node.type === "text" && <GrowingText key={index} text={node.value} />
    ),
  );

/** The room that a piece takes while it is out of view, and so is not laid out. */
function roomFor(code: string) {
  const lines = code.split("\n");
  return `auto ${Math.max(...lines.map((line) => line.length))}ch auto ${lines.length}lh`;
}

/** All the text is in the page from the start, to be found and selected. Only its colours wait. */
const Piece = memo(({ code, language, isUrgent }: { code: string; language: string; isUrgent: boolean }) => {
  const highlighter = useHighlighter(language !== "")?.highlighter;
  const known = Boolean(highlighter?.registered(language)) && code.length <= MAX_HIGHLIGHTED_PIECE;
  const isColoured = useTurn(isUrgent, code.length, known) && known;
  const value = `${code}\n`;
  return (
    <span className="sa-code-piece" style={{ containIntrinsicSize: roomFor(code) }}>
      {draw(
        highlighter && isColoured
          ? highlighter.highlight(language, value).children
          : [{ type: "text", value }],
      )}
    </span>
  );
});

export function CodeBlock({ code, info = "", label }: { code: string; info?: string; label?: string }) {
  const language = /^[\w+#-]*/.exec(info)?.[0].toLowerCase() ?? "";
  const isLong = code.length > LONG_CODE;
  return (
    <div className="sa-code">
      <div className="sa-code-bar">
        {label || language || "text"}
        <CopyButton text={code} label={`Copy ${label?.toLowerCase() || "code"}`} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre tabIndex={0}>
        <code data-long={isLong ? "" : undefined}>
          {pieces(code).map((piece, index, all) => (
            <Piece
              key={index}
              code={piece}
              language={language}
              isUrgent={!isLong || isAtAnEnd(index, all.length)}
            />
          ))}
        </code>
      </pre>
    </div>
  );
}
