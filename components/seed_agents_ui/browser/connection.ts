/** Tells when the page loses its connection. Events sent before may be lost; those sent after wait for the next. */
import { listeners } from "./listeners";

const lost = listeners();
const caughtUp = listeners();
const waiting: (() => void)[] = [];
let connected = true;

export function setConnected(now: boolean) {
  const isLost = connected && !now;
  connected = now;
  if (isLost) lost.notify();
  if (now) for (const wake of waiting.splice(0)) wake();
}

export const whenConnected = () => new Promise<void>((wake) => (connected ? wake() : waiting.push(wake)));

export const onConnectionLost = lost.subscribe;

export const announceCaughtUp = caughtUp.notify;

/** For a question whose answer was lost, and which needs the page's data to have been read again. */
export const onCaughtUp = caughtUp.subscribe;
