/** Tells when the page loses its connection. Events sent before may be lost; those sent after wait for the next. */
const listeners = new Set<() => void>();
const caughtUp = new Set<() => void>();
const waiting: (() => void)[] = [];
let connected = true;

export function setConnected(now: boolean) {
  const isLost = connected && !now;
  connected = now;
  if (isLost) for (const listener of listeners) listener();
  if (now) for (const wake of waiting.splice(0)) wake();
}

export const whenConnected = () => new Promise<void>((wake) => (connected ? wake() : waiting.push(wake)));

export function onConnectionLost(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function announceCaughtUp() {
  for (const listener of caughtUp) listener();
}

/** For a question whose answer was lost, and which needs the page's data to have been read again. */
export function onCaughtUp(listener: () => void) {
  caughtUp.add(listener);
  return () => void caughtUp.delete(listener);
}
