import type { Tokens } from "marked";
import { memo, useMemo } from "react";
import { inline } from "./markdown_inline";
import { isAtAnEnd, useTurn } from "./turns";

type Cells = Tokens.TableCell[];

/** Past this many rows a table is drawn in parts of this size, and the first part sets the columns' widths. */
const PART_ROWS = 60;
const ROW_PX = 35;
const EM = { perCharacter: 0.65, padding: 2, wrapping: 14 };

/** In em. A column of longer texts has 0: those wrap, and share what the others leave. */
function columnWidths(rows: Cells[]) {
  return (rows[0] ?? []).map((_, column) => {
    // Later rows may be a little longer, as when they are numbered.
    const characters = 2 + Math.max(4, ...rows.map((cells) => cells[column]?.text.length ?? 0));
    const width = Math.ceil(characters * EM.perCharacter + EM.padding);
    return width > EM.wrapping ? 0 : width;
  });
}

/** The lexer hands back the same cells for a row that has not changed. */
const Row = memo(({ cells, widths }: { cells: Cells; widths?: number[] }) => (
  <tr>
    {cells.map(({ header, align, tokens }, index) => {
      const Cell = header ? "th" : "td";
      const width = widths?.[index] ? `${widths[index]}em` : undefined;
      return (
        <Cell key={index} style={{ textAlign: align ?? undefined, width }}>
          {inline(tokens)}
        </Cell>
      );
    })}
  </tr>
));

/** A cell costs about as much to draw as ten characters more. */
const sizeOf = (rows: Cells[]) => rows.flat().reduce((sum, cell) => sum + cell.text.length + 10, 0);

const Part = memo(
  ({ rows, widths, isUrgent }: { rows: Cells[]; widths?: number[]; isUrgent: boolean }) =>
    useTurn(isUrgent, sizeOf(rows)) ? (
      <tbody>
        {rows.map((cells, index) => (
          <Row key={index} cells={cells} widths={widths} />
        ))}
      </tbody>
    ) : (
      <tbody aria-busy style={{ height: rows.length * ROW_PX }} />
    ),
  (a, b) =>
    a.widths === b.widths && a.rows.length === b.rows.length && a.rows.every((row, n) => row === b.rows[n]),
);

export function Table({ token: { header, rows } }: { token: Tokens.Table }) {
  const measured = rows.length > PART_ROWS ? columnWidths([header, ...rows.slice(0, PART_ROWS)]).join() : "";
  const widths = useMemo(() => (measured ? measured.split(",").map(Number) : undefined), [measured]);
  const least = widths?.reduce((sum, width) => sum + (width || EM.wrapping), 0);
  const parts = Array.from({ length: Math.ceil(rows.length / PART_ROWS) }, (_, n) =>
    rows.slice(n * PART_ROWS, (n + 1) * PART_ROWS),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div className="sa-table" tabIndex={0}>
      <table data-long={widths && ""} style={{ width: least && `${least}em` }}>
        <thead>
          <Row cells={header} widths={widths} />
        </thead>
        {parts.map((part, index) => (
          <Part key={index} rows={part} widths={widths} isUrgent={isAtAnEnd(index, parts.length)} />
        ))}
      </table>
    </div>
  );
}
