/** Keeps the newest text in view, until the reader does something that says they are reading elsewhere. */
import { type RefObject, useCallback, useEffect, useRef, useState } from "react";
import type { Place } from "./place";

const AT_END_PX = 4;
const UP_KEYS = ["ArrowUp", "PageUp", "Home"];
const DOWN_KEYS = ["ArrowDown", "PageDown", "End", " "];
/** What one of these opens should push the end down, and not the control up. */
const UNFOLDS = "details:not([open]) > summary, button[aria-expanded=false]";

export function useFollowing(scroller: RefObject<HTMLElement | null>, place: Place) {
  const last = useRef<{ top: number; range: number }>(undefined);
  /** The reader has asked to go up, and the browser's smooth scroll has not begun yet. */
  const leaving = useRef(false);
  const [away, setAway] = useState(false);

  /** Call after anything scrolled or changed size. */
  const settle = useCallback(() => {
    const view = scroller.current;
    if (!view) return;
    // Unlike scrollHeight, this changes only once the list has measured a row and made up for it.
    const range = (view.firstElementChild as HTMLElement).offsetHeight - view.clientHeight;
    if (!last.current) view.scrollTop = place.scrollTop;
    const before = last.current ?? { top: view.scrollTop, range };
    const moved = view.scrollTop - before.top;
    const atEnd = () => range - view.scrollTop <= AT_END_PX;
    // The list scrolls too, to make up for rows that change size. With no such change, it was the reader.
    if (moved < 0 && range === before.range && !atEnd()) place.following = false;
    if (moved < 0 && !atEnd()) leaving.current = false;
    const cameBack = moved > 0 && Math.min(range, before.range) - view.scrollTop <= AT_END_PX;
    if (cameBack && !leaving.current) place.following = true;
    if (place.following) view.scrollTop = range + 1;
    last.current = { top: view.scrollTop, range };
    place.scrollTop = view.scrollTop;
    setAway(!atEnd());
  }, [scroller, place]);

  const follow = useCallback(() => {
    place.following = true;
    leaving.current = false;
    last.current = undefined;
    settle();
  }, [place, settle]);

  /** Call before `settle` when rows were added above. The list's jump past them is not the reader's. */
  const ignoreJump = useCallback(() => {
    if (last.current && scroller.current) last.current.top = scroller.current.scrollTop;
  }, [scroller]);

  useEffect(() => {
    const view = scroller.current;
    if (!view) return;
    const mounted = new AbortController();
    const options = { passive: true, signal: mounted.signal };
    const leaveIf = (condition: unknown) => {
      if (condition) place.following = false;
    };
    // These come before the scrolling they cause, which the next patch could otherwise undo.
    const heading = (direction: number) => {
      if (!direction) return;
      leaving.current = direction < 0 && view.scrollTop > 0;
      leaveIf(leaving.current);
    };
    const ofKey = (key: string) => (UP_KEYS.includes(key) ? -1 : Number(DOWN_KEYS.includes(key)));
    const ofWheel = ({ deltaX, deltaY }: WheelEvent) => (Math.abs(deltaY) > Math.abs(deltaX) ? deltaY : 0);
    let touchY = 0;
    const yOf = (event: TouchEvent) => event.touches[0]?.clientY ?? 0;

    view.addEventListener("scroll", settle, options);
    view.addEventListener("wheel", (event) => heading(ofWheel(event)), options);
    view.addEventListener("keydown", (event) => heading(ofKey(event.key)), options);
    view.addEventListener("touchstart", (event) => (touchY = yOf(event)), options);
    view.addEventListener("touchmove", (event) => heading(Math.trunc((touchY - yOf(event)) / 8)), options);
    view.addEventListener("click", (event) => leaveIf((event.target as Element).closest(UNFOLDS)), options);
    document.addEventListener(
      "selectionchange",
      () => {
        const selection = getSelection();
        leaveIf(selection && !selection.isCollapsed && view.contains(selection.anchorNode));
      },
      options,
    );
    return () => mounted.abort();
  }, [scroller, place, settle]);

  return { away, settle, follow, ignoreJump };
}
