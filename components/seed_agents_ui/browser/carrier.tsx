/** Reflex has no hook into the event that opens a connection, so this uses its registry. Its version is pinned. */
import { use, useEffect, useEffectEvent, useRef, useState } from "react";
import { app, type StateStore, StateStoreContext } from "$/utils/context-registry";
import { announce, liveRegion } from "./announcer";
import { anyUnconfirmed, followClicks, repeatLostClicks, settleClicks } from "./clicks";
import { announceCaughtUp, setConnected } from "./connection";

const SEALED = "sealed:";
const LEFT_BEHIND = "-";
/** Somewhat less than the site takes in one message, from a tab that is signed in and from one that is not. */
const ROOM = { signedIn: 900_000, signedOut: 16_000 };
const SLOW_MS = 1000;
const UNCONFIRMED =
  "The connection dropped before your last action was confirmed. If you don’t see its result, do it again.";
const READING_MS = 5000;

/** The small boxes go in first. */
function pack(store: StateStore, room: number) {
  const boxes = Object.keys(app.initialState).flatMap((state) =>
    Object.entries(store.getSnapshot(state) ?? {})
      .filter(([key, box]) => key.startsWith(SEALED) && box)
      .map(([key, box]) => ({ state, key, box: box as string })),
  );
  const states: Record<string, Record<string, string>> = {};
  let size = 0;
  for (const { state, key, box } of boxes.sort((one, other) => one.box.length - other.box.length)) {
    size += state.length + key.length + box.length;
    states[state] = { ...states[state], [key]: size > room ? LEFT_BEHIND : box };
  }
  return { states, size };
}

/** Above any dialog. It has no button, since a click outside a dialog would close that, typing and all. */
function Unconfirmed({ className, onRead }: { className?: string; onRead(): void }) {
  const notice = useRef<HTMLDivElement>(null);
  const read = useEffectEvent(onRead);

  useEffect(() => {
    notice.current?.showPopover();
    announce(UNCONFIRMED);
    const shownAt = Date.now();
    const goOn = () => Date.now() - shownAt > READING_MS && read();
    document.addEventListener("click", goOn, true);
    return () => document.removeEventListener("click", goOn, true);
  }, []);

  return (
    <div ref={notice} popover="manual" className={className}>
      {UNCONFIRMED}
    </div>
  );
}

interface Props {
  stay: string;
  catchingUp: string;
  statusUrl: string;
  clicks: Record<string, boolean>;
  settled: string[];
  className?: string;
}

export function Carrier({ stay, catchingUp, statusUrl, clicks, settled, className }: Props) {
  const store = use(StateStoreContext);
  const room = useRef(ROOM.signedIn);
  const [slow, setSlow] = useState("");
  const [telling, setTelling] = useState(false);

  const carried = useEffectEvent(() => {
    const { states, size } = pack(store, room.current);
    // If the sign-in has ended meanwhile, so long a message would be refused at every attempt.
    if (size > ROOM.signedOut)
      fetch(statusUrl)
        .then(async (response) => {
          if ((await response.json()).signedIn === false) room.current = ROOM.signedOut;
        })
        .catch(() => {});
    return { stay, states };
  });

  useEffect(() => {
    const plain = app.initialEvents;
    app.initialEvents = (first) => {
      const events = plain(first);
      if (first) return events;
      queueMicrotask(() => setConnected(false));
      return events.map((event) => ({ ...event, payload: { ...event.payload, carried: carried() } }));
    };
    return () => {
      app.initialEvents = plain;
    };
  }, []);

  const follow = useEffectEvent(() => followClicks(clicks, () => setTelling(false)));
  useEffect(() => {
    liveRegion();
    return follow();
  }, []);

  useEffect(() => {
    settleClicks(settled);
    if (!anyUnconfirmed()) setTelling(false);
  }, [settled]);

  useEffect(() => {
    setConnected(true);
    if (!catchingUp) {
      if (repeatLostClicks()) setTelling(true);
      return announceCaughtUp();
    }
    const timer = setTimeout(() => setSlow(catchingUp), SLOW_MS);
    return () => clearTimeout(timer);
  }, [catchingUp]);

  if (telling && !catchingUp) return <Unconfirmed className={className} onRead={() => setTelling(false)} />;
  return (
    catchingUp &&
    slow === catchingUp && (
      <div role="status" className={className}>
        Catching up…
      </div>
    )
  );
}
