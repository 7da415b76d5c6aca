import {
  memo,
  type ReactNode,
  type RefObject,
  useCallback,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { OVERLAY } from "./focus_keeper";
import type { Row, RowStore } from "./row_store";

export type RenderRow = (row: Row, last: boolean) => ReactNode;

interface Props {
  rowKey: string;
  last: boolean;
  marked: boolean;
  store: RowStore;
  render: RefObject<RenderRow>;
  /** What else `render` reads. Only `memo` looks at it. */
  reads: string;
  opened: Map<string, boolean[]>;
}

export const StoredRow = memo(({ rowKey, last, marked, store, render, opened }: Props) => {
  const element = useRef<HTMLDivElement>(null);
  const subscribe = useCallback((wake: () => void) => store.subscribe(wake, rowKey), [store, rowKey]);
  const row = useSyncExternalStore(subscribe, () => store.rows.get(rowKey));

  useLayoutEffect(() => {
    const root = element.current;
    if (!root) return;
    const folds = () => [...root.querySelectorAll("details")];
    for (const [index, fold] of folds().entries()) {
      if (!opened.get(rowKey)?.[index]) continue;
      fold.open = true;
      // The browser's own event comes after the row has been measured without its content.
      fold.dispatchEvent(new Event("toggle"));
    }
    return () => {
      opened.set(
        rowKey,
        folds().map((fold) => fold.open),
      );
    };
  }, [opened, rowKey]);

  return (
    <div
      ref={element}
      className="sa-row"
      data-key={rowKey}
      data-kind={row?.kind}
      aria-current={marked || undefined}
    >
      {row && render.current(row, last)}
    </div>
  );
});

/** The keys of the rows that hold the focus and the two ends of the selection. */
export function useHeldRows(scroller: RefObject<HTMLElement | null>) {
  const [held, setHeld] = useState("[]");

  useEffect(() => {
    function keyAt(node: Node | null | undefined) {
      const element = node instanceof Element ? node : node?.parentElement;
      return (
        scroller.current?.contains(element ?? null) && element?.closest(".sa-row")?.getAttribute("data-key")
      );
    }
    let focused: Element | null = null;
    function update() {
      // A dialog or menu gives the focus back when it closes, so its row must still be there.
      if (!document.activeElement?.closest(OVERLAY) && document.activeElement !== document.body) {
        focused = document.activeElement;
      }
      const selection = getSelection();
      const nodes = [focused, selection?.anchorNode, selection?.focusNode];
      setHeld(JSON.stringify(nodes.map((node) => keyAt(node) || "")));
    }
    const mounted = new AbortController();
    for (const type of ["selectionchange", "focusin"]) {
      document.addEventListener(type, update, { signal: mounted.signal });
    }
    return () => mounted.abort();
  }, [scroller]);

  return held;
}

export function heldIndexes(held: string, keys: string[]) {
  const [focus = -1, ...ends] = (JSON.parse(held) as string[]).map((key) => (key ? keys.indexOf(key) : -1));
  const selected = ends.filter((index) => index >= 0);
  const indexes = focus < 0 ? [] : [focus];
  for (let index = Math.min(...selected); index <= Math.max(...selected); index++) indexes.push(index);
  return indexes;
}
