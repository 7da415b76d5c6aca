/**
 * Tells that the page is being hidden or left, while its socket is still open. Reflex closes that on the same
 * events, and a window's listeners run in the order of their adding, so an app's root must import this.
 */
import { listeners } from "./listeners";

const leaving = listeners();

for (const type of ["beforeunload", "pagehide", "visibilitychange"]) {
  globalThis.window?.addEventListener(type, leaving.notify);
}

export const onLeaving = leaving.subscribe;
