import ArrowDown from "lucide-react/dist/esm/icons/arrow-down.mjs";
import {
  type ComponentProps,
  memo,
  type ReactNode,
  type RefObject,
  useCallback,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { liveRegion } from "./announcer";
import { ASK_AGAIN_MS } from "./asking";
import { useFollowing } from "./following";
import { answerTo, LinkedRow } from "./linked_row";
import { confirm, noteShown, useOutbox } from "./outbox";
import { type Place, usePlace } from "./place";
import type { Patch, Row } from "./row_store";
import { heldIndexes, type RenderRow, StoredRow, useHeldRows } from "./transcript_row";

const LOAD_EARLIER_WITHIN_PX = 800;

// Measuring rows makes browsers report this harmless notice, which Reflex would send to the server as a crash.
globalThis.addEventListener?.(
  "error",
  (event) => event.message?.startsWith("ResizeObserver loop") && event.stopImmediatePropagation(),
  true,
);
// Chromium calls a window's listeners in the order of their adding, and this file can load after Reflex's.
const reportCrash = globalThis.onerror;
globalThis.onerror = null;
globalThis.onerror = reportCrash;

interface Callbacks {
  onEarlier?: (before: number) => void;
  onResync?: (since: number | null) => void;
  onFind?: (eventId: string) => void;
}

interface Props extends Callbacks, ComponentProps<"div"> {
  conversation: string;
  rows?: Row[];
  activity?: string;
  patch?: Patch;
  renderRow: RenderRow;
  redrawOn?: unknown[];
  linkedEvent?: string;
}

function confirmShown(conversation: string, rows: Row[]) {
  if (rows.length) confirm(conversation, new Set(rows.map((row) => row.message_id ?? "")));
  for (const row of rows) if (!row.live) noteShown(conversation, row.order);
}

function usePatches(
  { store, news }: Place,
  conversation: string,
  patch: Patch | undefined,
  onResync: Callbacks["onResync"],
) {
  const [behind, setBehind] = useState(false);
  const asked = useRef(false);
  const resync = useEffectEvent(() => {
    asked.current = true;
    onResync?.(store.firstOrder ?? null);
  });

  useLayoutEffect(() => {
    if (patch?.conversation !== conversation) return;
    // After a reconnection the server offers the last page, but the reader may be further up.
    const startsLater = (patch.rows[0]?.order ?? 0) > (store.firstOrder ?? Number.POSITIVE_INFINITY);
    const tooShort = patch.snapshot && patch.has_earlier && startsLater && !asked.current;
    const isFirst = !store.outline.loaded;
    const applied = !tooShort && store.apply(patch);
    setBehind(!applied);
    if (!applied) return;
    asked.current = false;
    confirmShown(conversation, patch.rows);
    if (isFirst) news.beginWith(patch.rows);
    else news.tell(patch.rows);
  }, [store, news, conversation, patch]);

  useEffect(() => {
    if (!behind) return;
    // A fresh page first sees the last patch of the page before it, and its own snapshot is on the way.
    if (store.outline.loaded) resync();
    const timer = setInterval(() => resync(), ASK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [store, behind]);
}

interface ListProps {
  place: Place;
  conversation: string;
  render: RefObject<RenderRow>;
  reads: string;
  callbacks: RefObject<Callbacks>;
  empty: ReactNode;
  linkedEvent: string;
}

const List = memo(({ place, conversation, render, reads, callbacks, empty, linkedEvent }: ListProps) => {
  const { store, opened } = place;
  const list = useRef<VirtualizerHandle>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const subscribe = useCallback((wake: () => void) => store.subscribe(wake), [store]);
  const read = () => store.outline;
  const outline = useSyncExternalStore(subscribe, read, read);
  const { keys, hasEarlier, activity, loaded } = outline;
  const sending = useOutbox(conversation).filter((message) => !message.error);
  const { away, settle, follow, ignoreJump } = useFollowing(scroller, place);
  const held = useHeldRows(scroller);
  const keepMounted = useMemo(() => heldIndexes(held, keys), [held, keys]);

  const request = useRef({ keys, at: 0 });
  function loadEarlierIfNear() {
    const repeat = request.current.keys === keys && Date.now() - request.current.at < ASK_AGAIN_MS;
    if (!hasEarlier || repeat || (scroller.current?.scrollTop ?? 0) > LOAD_EARLIER_WITHIN_PX) return;
    request.current = { keys, at: Date.now() };
    callbacks.current.onEarlier?.(store.firstOrder ?? 0);
  }

  useLayoutEffect(() => {
    if (outline.prepended) ignoreJump();
  }, [outline, ignoreJump]);
  useLayoutEffect(settle);
  useLayoutEffect(() => {
    const handle = list.current;
    return () => {
      place.rowSizes = handle?.cache;
    };
  }, [place]);
  useEffect(() => {
    // Waits for the rows to be measured. A page may be too short to scroll, and a request may be lost.
    const timer = hasEarlier ? setInterval(loadEarlierIfNear, 300) : undefined;
    return () => clearInterval(timer);
  });

  const lastSent = sending.at(-1)?.sent_at;
  useLayoutEffect(() => {
    if (lastSent) follow();
  }, [lastSent, follow]);

  const lastSaid = keys.findLastIndex((key) => store.rows.get(key)?.kind !== "versions");
  const tail = [
    ...sending.map(({ id, text }) => ({ key: id, order: 0, kind: "user", text, live: true })),
    ...(activity ? [{ key: "activity", order: 0, kind: "activity", text: activity }] : []),
  ];

  return (
    <>
      <div
        ref={scroller}
        className="sa-transcript-scroll"
        role="log"
        aria-live="off"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
      >
        <div className="sa-transcript-column">
          <div className="sa-transcript-top">{hasEarlier && "Loading earlier messages…"}</div>
          <Virtualizer
            ref={list}
            cache={place.rowSizes}
            data={keys}
            scrollRef={scroller}
            startMargin={32}
            bufferSize={400}
            shift={outline.prepended}
            keepMounted={keepMounted}
            onResize={settle}
            onScroll={loadEarlierIfNear}
          >
            {(key, index) => (
              <StoredRow
                key={key}
                rowKey={key}
                last={index === lastSaid && !tail.length}
                marked={key === answerTo(linkedEvent, outline)?.key}
                store={store}
                render={render}
                reads={reads}
                opened={opened}
              />
            )}
          </Virtualizer>
          {tail.map((row) => (
            <div key={row.key} className="sa-row" data-kind={row.kind}>
              {render.current(row, false)}
            </div>
          ))}
        </div>
      </div>
      {loaded && !hasEarlier && !keys.length && !tail.length && (
        <div className="sa-transcript-empty">{empty}</div>
      )}
      <LinkedRow
        eventId={linkedEvent}
        outline={outline}
        place={place}
        list={list}
        onFind={(eventId) => callbacks.current.onFind?.(eventId)}
      />
      {away && (
        <button type="button" className="sa-transcript-latest" onClick={follow}>
          <ArrowDown size={14} />
          Scroll to latest
        </button>
      )}
    </>
  );
});

function Conversation({
  conversation,
  rows,
  activity = "",
  patch,
  renderRow,
  redrawOn = [],
  linkedEvent = "",
  onEarlier,
  onResync,
  onFind,
  children,
  ...props
}: Props) {
  // Plain rows are always at hand, so there is nothing to hand on.
  const id = useId();
  const place = usePlace(rows ? id : conversation);
  // Reflex makes these anew for each patch, and passing them down would redraw every row.
  const render = useRef(renderRow);
  const callbacks = useRef<Callbacks>({});
  const [empty] = useState(children);
  render.current = renderRow;
  callbacks.current = { onEarlier, onFind };
  usePatches(place, conversation, patch, onResync);
  useLayoutEffect(() => {
    if (!rows) return;
    const { store, news } = place;
    // A list that starts differently was loaded, and not added to.
    const continues = store.rows.get(store.outline.keys[0] ?? "")?.text === rows[0]?.text;
    store.show(rows, activity);
    confirmShown(conversation, rows);
    const ordered = rows.map((row, order) => ({ ...row, order }));
    if (continues) news.tell(ordered);
    else news.beginWith(ordered);
  }, [place, conversation, rows, activity]);
  useEffect(() => void liveRegion(), []);

  return (
    <div data-plain={rows && ""} {...props}>
      <List
        place={place}
        conversation={conversation}
        render={render}
        reads={JSON.stringify(redrawOn)}
        callbacks={callbacks}
        empty={empty}
        linkedEvent={linkedEvent}
      />
    </div>
  );
}

export const Transcript = (props: Props) => <Conversation key={props.conversation} {...props} />;
