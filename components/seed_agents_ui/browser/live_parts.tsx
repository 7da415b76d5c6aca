import {
  createContext,
  type ReactNode,
  use,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useState,
  useSyncExternalStore,
} from "react";
import { useAsking } from "./asking";

interface Edit {
  path: (string | number)[];
  value: unknown;
  removes: number | null;
}

interface Patch {
  scope: string;
  seq: number;
  fresh: boolean;
  edits: Edit[];
}

/** Copies only what lies on the path, so everything else keeps its identity and need not be drawn again. */
function edited(target: unknown, [step, ...rest]: Edit["path"], edit: Edit): unknown {
  if (step === undefined) return edit.value;
  if (!Array.isArray(target)) {
    const record = target as Record<string, unknown>;
    return { ...record, [step]: edited(record[step], rest, edit) };
  }
  const index = step as number;
  const splices = edit.removes !== null && !rest.length;
  const items = splices ? (edit.value as unknown[]) : [edited(target[index], rest, edit)];
  return [...target.slice(0, index), ...items, ...target.slice(index + (splices ? (edit.removes ?? 0) : 1))];
}

class PartStore {
  values: Record<string, unknown> = {};
  onWant?: (keys: string[], lost: boolean) => void;
  private seq = Number.NaN;
  private asking = false;
  private readonly listeners = new Map<() => void, string>();

  constructor(readonly scope: string) {}

  subscribe(listener: () => void, key: string) {
    this.listeners.set(listener, key);
    this.askSoon();
    return () => {
      this.listeners.delete(listener);
      this.askSoon();
    };
  }

  /** Returns false, changing nothing, when a patch before this one was missed. */
  apply(patch: Patch) {
    if (patch.seq === this.seq) return true;
    if (!patch.fresh && patch.seq !== this.seq + 1) return false;
    this.seq = patch.seq;
    for (const edit of patch.edits) this.values = edited(this.values, edit.path, edit) as typeof this.values;
    for (const listener of this.listeners.keys()) listener();
    if (patch.fresh) this.askSoon();
    return true;
  }

  get started() {
    return !Number.isNaN(this.seq);
  }

  ask(lost: boolean) {
    if (this.started || lost) this.onWant?.([...new Set(this.listeners.values())], lost);
  }

  private askSoon() {
    if (this.asking) return;
    this.asking = true;
    setTimeout(() => {
      this.asking = false;
      this.ask(false);
    });
  }
}

const Store = createContext<PartStore | null>(null);

interface Props {
  scope: string;
  patch: Patch;
  onWant: PartStore["onWant"];
  children: ReactNode;
}

export function LiveParts({ scope, patch, onWant, children }: Props) {
  const store = useMemo(() => new PartStore(scope), [scope]);
  const [behind, setBehind] = useState(false);
  const want = useEffectEvent((keys: string[], lost: boolean) => onWant?.(keys, lost));

  useEffect(() => {
    store.onWant = (keys, lost) => want(keys, lost);
    return () => {
      store.onWant = undefined;
    };
  }, [store]);

  useLayoutEffect(() => {
    setBehind(patch.scope !== "" && patch.scope === store.scope && !store.apply(patch));
  }, [store, patch]);

  useAsking(behind && store, () => store.ask(true));

  return <Store value={store}>{children}</Store>;
}

interface PartProps {
  name: string;
  given?: unknown;
  draw: (value: unknown) => ReactNode;
  children?: ReactNode;
}

export function LivePart({ name, given, draw, children }: PartProps) {
  const store = use(Store);
  const subscribe = useCallback(
    (wake: () => void) => store?.subscribe(wake, name) ?? (() => {}),
    [store, name],
  );
  const read = () => store?.values[name];
  const value = useSyncExternalStore(subscribe, read, read);
  if (value === undefined) return given ? draw(given) : children;
  return value === null ? null : draw(value);
}
