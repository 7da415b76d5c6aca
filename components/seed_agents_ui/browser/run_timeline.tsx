/** A waterfall on one time axis. The axis and the open bars grow by the browser's clock. */
import { type CSSProperties, createContext, use, useState } from "react";
import { Link } from "react-router";
import { duration, useNow } from "./clock";
import { LivePart } from "./live_parts";

interface Interval {
  started_at: number;
  finished_at: number;
}

interface Row extends Interval {
  key: string;
  label: string;
  kind: keyof typeof KINDS;
  status: string;
  detail: string;
  tokens: string;
  cost: string;
  href: string;
  rows: Row[];
  has_rows: boolean;
}

interface Timeline extends Interval {
  rows: Row[];
  shares: { key: string; label: string; milliseconds: number; since: number }[];
  summary: string;
}

const KINDS = { model: "Model call", tool: "Tool call", wait: "Wait", run: "Run", group: "Group" };
const STATUSES: Record<string, string> = { failed: "Failed", canceled: "Canceled", queued: "Queued" };
const MOST_TICKS = 5;
const LEAST_REST = 0.05;
const TICKS = [
  ...[1, 10, 100, 1000].flatMap((scale) => [1, 2, 5].map((step) => step * scale)),
  ...[1000, 60_000].flatMap((unit) => [10, 15, 30, 60, 120, 300].map((step) => step * unit)),
  ...[12, 24, 48, 168].map((hours) => hours * 3_600_000),
];

const Axis = createContext({ start: 0, end: 1 });

function precise(milliseconds: number) {
  if (milliseconds < 1000) return `${Math.max(0, Math.round(milliseconds))}ms`;
  return milliseconds < 10_000 ? `${+(milliseconds / 1000).toFixed(1)}s` : duration(milliseconds);
}

const Spoken = ({ children }: { children: string }) => <span className="sa-timeline-spoken">{children}</span>;

const latest = (rows: Row[]) => Math.max(...rows.map((row) => row.finished_at || row.started_at));

export function RunTimeline({ timeline, className }: { timeline: Timeline; className?: string }) {
  const now = useNow(!timeline.finished_at);
  const start = timeline.started_at;
  // The server's clock may be ahead of this one.
  const end = Math.max(timeline.finished_at || now, latest(timeline.rows), start + 1);
  const length = end - start;
  const tick = TICKS.find((step) => length / step < MOST_TICKS) ?? length;
  const ticks = Array.from({ length: Math.ceil((0.85 * length) / tick) }, (_, index) => index * tick);
  const shares = timeline.shares.map(({ key, label, milliseconds, since }) => ({
    key,
    label,
    took: milliseconds + (since && Math.max(0, end - since)),
  }));
  const rest = shares.reduce((left, share) => left - share.took, length);
  if (shares.length && rest > length * LEAST_REST) shares.push({ key: "other", label: "Other", took: rest });
  return (
    <div
      className={className}
      data-growing={!timeline.finished_at}
      style={{ "--sa-tick": `${(tick / length) * 100}%` } as CSSProperties}
    >
      <div className="sa-timeline-head">
        <p className="sa-timeline-sum">
          <b>{precise(length)}</b>
          {shares.map(({ key, label, took }) => (
            <span key={key} data-kind={key}>
              {" "}
              <i /> {label} {precise(took)}
            </span>
          ))}{" "}
          <span>{timeline.summary}</span>
        </p>
        <div className="sa-timeline-row sa-timeline-axis" aria-hidden>
          <span />
          <span className="sa-timeline-track">
            {ticks.map((at) => (
              <span key={at} style={{ insetInlineStart: `${(at / length) * 100}%` }}>
                {at ? precise(at).replace(/ 0\w$/, "") : 0}
              </span>
            ))}
          </span>
          <span>Time</span>
          <span>Tokens</span>
          <span>Cost</span>
        </div>
      </div>
      <Axis value={{ start, end }}>
        <Rows rows={timeline.rows} depth={0} />
      </Axis>
    </div>
  );
}

const Rows = ({ rows, depth }: { rows: Row[]; depth: number }) => (
  <ol style={{ "--sa-depth": depth } as CSSProperties}>
    {rows.map((row) => (
      <Entry key={row.key} row={row} depth={depth} />
    ))}
  </ol>
);

function Entry({ row, depth }: { row: Row; depth: number }) {
  const axis = use(Axis);
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? row.rows.length > 0;
  const [offset, took] = [row.started_at - axis.start, (row.finished_at || axis.end) - row.started_at];
  const percent = (part: number) => `${(Math.max(0, part) / (axis.end - axis.start)) * 100}%`;
  const status = STATUSES[row.status];
  const below = (rows: unknown) => <Rows rows={rows as Row[]} depth={depth + 1} />;
  return (
    <li>
      <div className="sa-timeline-row" data-kind={row.kind} data-status={row.status}>
        <span className="sa-timeline-name" title={[row.label, row.detail].filter(Boolean).join(" · ")}>
          {row.has_rows || row.rows.length ? (
            <button
              type="button"
              aria-expanded={isOpen}
              aria-label={`Steps of ${row.label}`}
              onClick={() => choose(!isOpen)}
            />
          ) : (
            <i />
          )}
          <Spoken>{`${KINDS[row.kind]}: `}</Spoken>
          <span>
            {status && <em>{status} </em>}
            {row.href ? <Link to={row.href}>{row.label}</Link> : row.label}
            {row.detail && <small> {row.detail}</small>}
          </span>
        </span>
        <span className="sa-timeline-track">
          <i style={{ "--sa-from": percent(offset), "--sa-length": percent(took) } as CSSProperties} />
          <Spoken>{`, from ${precise(offset)}, ${row.finished_at ? "for" : "running for"} `}</Spoken>
        </span>
        <span>{precise(took)}</span>
        <span>
          {row.tokens && <Spoken>, tokens: </Spoken>}
          {row.tokens}
        </span>
        <span>
          {row.cost && <Spoken>, cost: </Spoken>}
          {row.cost}
        </span>
      </div>
      {isOpen &&
        (row.rows.length ? (
          below(row.rows)
        ) : (
          <LivePart name={row.key} draw={below}>
            <p className="sa-timeline-loading">Loading…</p>
          </LivePart>
        ))}
    </li>
  );
}
