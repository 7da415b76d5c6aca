/** Times that the browser tells and keeps ticking. */
import { useEffect, useState, useSyncExternalStore } from "react";
import { never } from "./listeners";

const clocks = new Set<() => void>();
let ticker: ReturnType<typeof setInterval> | undefined;

function everySecond(tick: () => void) {
  clocks.add(tick);
  ticker ??= setInterval(() => {
    for (const clock of clocks) clock();
  }, 1000);
  return () => {
    clocks.delete(tick);
    if (clocks.size) return;
    clearInterval(ticker);
    ticker = undefined;
  };
}

export function duration(milliseconds: number) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const [minutes = 0, hours = 0, days = 0] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  if (!seconds) return "<1s";
  if (days) return `${days}d ${hours % 24}h`;
  if (hours) return `${hours}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** The clock, read again each second while `ticking`. */
export function useNow(ticking: boolean) {
  const [, wake] = useState(0);
  useEffect(() => (ticking ? everySecond(() => wake(Date.now())) : undefined), [ticking]);
  return Date.now();
}

/** The time between two moments. One that is 0 stands for now. */
export function TimeSpan({ start, end, className }: { start: number; end: number; className?: string }) {
  const read = () => duration((end || Date.now()) - (start || Date.now()));
  return (
    <time className={className}>{useSyncExternalStore(start && end ? never : everySecond, read, read)}</time>
  );
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export const TimeOfDay = ({ at }: { at: number }) => <time>{timeOfDay.format(at)}</time>;
