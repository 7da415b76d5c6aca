/** What a run card does with no round trip: its clocks, its folds and the form that answers a wait. */
import {
  type FormEvent,
  type MouseEvent,
  memo,
  type ReactNode,
  useEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { useStored, write } from "./stored";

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

const never = () => () => {};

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

interface KeptProps {
  name: string;
  draw: (value: string, toggle: (value: string) => void) => ReactNode;
}

/** A choice that follows its card into the transcript, and lasts through scrolling and reloads. */
export function Kept({ name, draw }: KeptProps) {
  const key = `sa-run:${name}`;
  const chosen = useStored(key);
  return draw(chosen, (value) => write(key, value === chosen ? "" : value));
}

interface Keyed {
  key: string;
}

type Draw = (item: Keyed) => ReactNode;

const Item = memo(
  ({ item, draw }: { item: Keyed; draw: Draw }) => draw(item),
  (before, after) => before.item === after.item,
);

/** Draws again only the items that changed. */
export const Each = ({ items, draw }: { items: Keyed[]; draw: Draw }) =>
  items.map((item) => <Item key={item.key} item={item} draw={draw} />);

interface AnswerProps {
  name: string;
  signal: string;
  asksSignal: boolean;
  onAnswer?: (signal: string, payload: string) => void;
  children: ReactNode;
}

function jsonProblem(text: string) {
  try {
    if (text.trim()) JSON.parse(text.trim());
  } catch (error) {
    return `The payload is not JSON. Text needs double quotes, as in "yes". ${(error as Error).message}`;
  }
  return "";
}

/** The second half of a double click could answer the script's next question. */
const ignoreSecondClick = (event: MouseEvent) => event.detail > 1 && event.preventDefault();

export function AnswerForm({ name, signal, asksSignal, onAnswer, children }: AnswerProps) {
  const [payloadKey, signalKey] = [`sa-run:${name}:payload`, `sa-run:${name}:signal`];
  const [payload, typedSignal] = [useStored(payloadKey), useStored(signalKey)];
  const [opened, setOpened] = useState(false);
  const [problem, setProblem] = useState("");
  const editing = opened || payload !== "";
  const sent = useRef(false);

  // The draft outlives a refused answer. It goes when the wait does.
  useEffect(
    () => () => {
      if (sent.current) for (const key of [payloadKey, signalKey]) write(key, "");
    },
    [payloadKey, signalKey],
  );

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const named = String(new FormData(event.currentTarget).get("signal") ?? signal).trim();
    const found = named ? jsonProblem(payload) : "Enter the name of the signal that the run waits for.";
    setProblem(found);
    sent.current = !found;
    if (!found) onAnswer?.(named, payload.trim());
  }

  function togglePayload() {
    write(payloadKey, "");
    setOpened(!editing);
    setProblem("");
  }

  return (
    <form className="sa-run-answer" onSubmit={submit} onChange={() => (sent.current = false)}>
      {children}
      <div className="sa-run-wait-actions">
        {asksSignal && (
          <label>
            Signal
            <input
              key={signal}
              name="signal"
              aria-label="Signal name"
              placeholder="name"
              autoComplete="off"
              spellCheck={false}
              defaultValue={typedSignal || signal}
              onChange={(event) => write(signalKey, event.target.value)}
            />
          </label>
        )}
        <button type="button" className="sa-run-button" aria-expanded={editing} onClick={togglePayload}>
          {editing ? "Remove payload" : "Add payload"}
        </button>
        <button type="submit" className="sa-run-button" onClick={ignoreSecondClick}>
          Answer
        </button>
      </div>
      {editing && (
        <textarea
          aria-label="Payload (JSON)"
          placeholder={'JSON, such as {"approved": true}'}
          rows={2}
          spellCheck={false}
          // biome-ignore lint/a11y/noAutofocus: only when the person has just asked for the field
          autoFocus={opened}
          value={payload}
          onChange={(event) => {
            write(payloadKey, event.target.value);
            setOpened(true);
            setProblem("");
          }}
        />
      )}
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
}
