/** Clicks that change something, from when they are sent until the site says that it is done with them. */
import { eventLoop, type ReflexEvent } from "$/utils/context-registry";
import { newId } from "./attachments";
import { onConnectionLost } from "./connection";

const CLICK = "sa:click";
/** Later, a Stop or a Save could undo what someone has done since. */
const REPEAT_WITHIN_MS = 30_000;

interface Click {
  event: ReflexEvent;
  /** The same for a second press that asks for the same thing. */
  asks: string;
  at: number;
  address: string;
  repeatable: boolean;
  stage: "sent" | "lost" | "unconfirmed";
}

const clicks = new Map<string, Click>();

onConnectionLost(() => {
  for (const click of clicks.values()) if (click.stage === "sent") click.stage = "lost";
});

/** `repeatable` has the name of each event to follow. Returns a function that stops. */
export function followClicks(repeatable: Record<string, boolean>, onSent: () => void) {
  function note(event: ReflexEvent) {
    if (!(event.name in repeatable)) return;
    const { [CLICK]: _, ...payload } = event.payload ?? {};
    const asks = JSON.stringify([event.name, payload]);
    const [id = newId()] = [...clicks].find(([, each]) => each.stage !== "sent" && each.asks === asks) ?? [];
    event.payload = { ...payload, [CLICK]: id };
    const facts = { at: Date.now(), address: location.href, repeatable: repeatable[event.name] === true };
    clicks.set(id, { event, asks, ...facts, stage: "sent" });
    onSent();
  }
  function moveOn() {
    for (const click of clicks.values()) click.repeatable = false;
  }

  // Reflex's one hook into outgoing events is meant for tracing, which a host app may be using.
  const page = window as { __reflex_otel?: { onEventSend?(event: ReflexEvent): void } };
  const tracing = page.__reflex_otel;
  page.__reflex_otel = {
    ...tracing,
    onEventSend(event) {
      note(event);
      tracing?.onEventSend?.(event);
    },
  };
  const following = new AbortController();
  for (const type of ["pointerdown", "keydown"]) {
    document.addEventListener(type, moveOn, { capture: true, signal: following.signal });
  }
  return () => {
    page.__reflex_otel = tracing;
    following.abort();
  };
}

const mayRepeat = ({ stage, repeatable, at, address }: Click) =>
  stage === "lost" && repeatable && Date.now() - at < REPEAT_WITHIN_MS && address === location.href;

/** One that may be repeated is, even if it is done: a redirect that it ended in was lost with the connection. */
export function settleClicks(ids: string[]) {
  for (const [id, click] of clicks) if (ids.includes(id) && !mayRepeat(click)) clicks.delete(id);
}

/** Call it once the page has caught up. Returns whether the person must be told of any. */
export function repeatLostClicks() {
  let mustTell = false;
  for (const click of clicks.values()) {
    if (mayRepeat(click)) eventLoop.addEvents([click.event], [], {});
    else if (click.stage === "lost") {
      click.stage = "unconfirmed";
      mustTell = true;
    }
  }
  return mustTell;
}

export const anyUnconfirmed = () => [...clicks.values()].some(({ stage }) => stage === "unconfirmed");
