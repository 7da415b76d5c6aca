/** Who is to hear when something outside React changes. `subscribe` suits `useSyncExternalStore`. */
export function listeners() {
  const all = new Set<() => void>();
  return {
    subscribe(listener: () => void) {
      all.add(listener);
      return () => void all.delete(listener);
    },
    notify() {
      for (const listener of all) listener();
    },
  };
}

/** A `subscribe` for what never changes. */
export const never = () => () => {};
