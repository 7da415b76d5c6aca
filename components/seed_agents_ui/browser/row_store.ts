/** The rows that patches have built. Text arriving in one row wakes that row alone. */

export interface Row {
  key: string;
  order: number;
  kind: string;
  text: string;
  reasoning?: string;
  message_id?: string;
  live?: boolean;
  interrupted?: boolean;
  failed?: boolean;
}

/** The row that shows an event. The key is empty if there is none. */
export interface Found {
  event_id: string;
  key: string;
}

export interface Patch {
  conversation: string;
  seq: number;
  snapshot: boolean;
  rows: Row[];
  removed: string[];
  growth: { key: string; text: string; reasoning: string } | null;
  has_earlier: boolean;
  activity: string;
  found?: Found | null;
}

export interface Outline {
  keys: string[];
  /** The last change added rows above the others. */
  prepended: boolean;
  hasEarlier: boolean;
  activity: string;
  loaded: boolean;
  found?: Found;
}

export class RowStore {
  outline: Outline = { keys: [], prepended: false, hasEarlier: false, activity: "", loaded: false };
  readonly rows = new Map<string, Row>();
  private seq = Number.NaN;
  private readonly listeners = new Map<() => void, string | undefined>();

  /** Listens to one row, or with no key to the outline. */
  subscribe(listener: () => void, key?: string) {
    this.listeners.set(listener, key);
    return () => void this.listeners.delete(listener);
  }

  get firstOrder() {
    return this.rows.get(this.outline.keys[0] ?? "")?.order;
  }

  /** Returns false, changing nothing, when a patch before this one was missed. */
  apply(patch: Patch): boolean {
    if (!patch.snapshot && patch.seq !== this.seq + 1) return patch.seq === this.seq;
    this.seq = patch.seq;

    const moved = patch.rows.some((row) => this.rows.get(row.key)?.order !== row.order);
    if (patch.snapshot) this.rows.clear();
    for (const key of patch.removed) this.rows.delete(key);
    for (const row of patch.rows) this.rows.set(row.key, row);
    const changed = new Set<string | undefined>(patch.rows.map((row) => row.key));

    const growing = patch.growth && this.rows.get(patch.growth.key);
    if (patch.growth && growing) {
      const text = growing.text + patch.growth.text;
      this.rows.set(growing.key, { ...growing, text, reasoning: growing.reasoning + patch.growth.reasoning });
      changed.add(growing.key);
    }

    const before = this.outline;
    const reordered = moved || patch.snapshot || patch.removed.length > 0;
    const outlined = patch.has_earlier !== before.hasEarlier || patch.activity !== before.activity;
    if (reordered || outlined || patch.found) {
      const keys = reordered ? this.sortedKeys() : before.keys;
      const prepended = before.keys.length > 0 && keys[0] !== before.keys[0];
      this.outline = {
        keys,
        prepended,
        hasEarlier: patch.has_earlier,
        activity: patch.activity,
        loaded: true,
        found: patch.found ?? before.found,
      };
      changed.add(undefined);
    }
    for (const [listener, key] of this.listeners) if (changed.has(key)) listener();
    return true;
  }

  /** Comes to hold exactly `rows`, in their order, and wakes only those that differ. */
  show(rows: Row[], activity: string) {
    const wanted = new Map<string, Row>();
    for (const [order, row] of rows.entries()) {
      const key = row.key && !wanted.has(row.key) ? row.key : `#${order}`;
      wanted.set(key, { ...row, key, order });
    }
    const differs = (row: Row) => JSON.stringify(row) !== JSON.stringify(this.rows.get(row.key));
    this.apply({
      conversation: "",
      seq: (this.seq || 0) + 1,
      snapshot: !this.outline.loaded,
      rows: [...wanted.values()].filter(differs),
      removed: this.outline.keys.filter((key) => !wanted.has(key)),
      growth: null,
      has_earlier: false,
      activity,
    });
  }

  private sortedKeys() {
    return [...this.rows.values()].sort((a, b) => a.order - b.order).map((row) => row.key);
  }
}
