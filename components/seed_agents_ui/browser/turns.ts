/** Spreads the drawing of a very long block over frames, so that the page answers input meanwhile. */
import { useEffect, useState } from "react";

const CHARACTERS_PER_FRAME = 4000;

interface Turn {
  characters: number;
  take: () => void;
}

const waiting = new Set<Turn>();
let frame = 0;

/** The last to ask goes first, as a chat opens at its end. */
function drawSome() {
  let left = CHARACTERS_PER_FRAME;
  for (const turn of [...waiting].reverse()) {
    waiting.delete(turn);
    turn.take();
    left -= turn.characters;
    if (left <= 0) break;
  }
  frame = waiting.size ? requestAnimationFrame(drawSome) : 0;
}

/** Whether a part is at either end of its block. Those are what a reader meets first, and what streams. */
export const isAtAnEnd = (index: number, parts: number) => index === 0 || index >= parts - 2;

/** Whether a part may be drawn yet. It joins the line once it `isReady`, unless it began as `isUrgent`. */
export function useTurn(isUrgent: boolean, characters: number, isReady = true) {
  const [hasCome, setHasCome] = useState(isUrgent);
  useEffect(() => {
    if (hasCome || !isReady) return;
    const turn = { characters, take: () => setHasCome(true) };
    waiting.add(turn);
    if (!frame) frame = requestAnimationFrame(drawSome);
    return () => void waiting.delete(turn);
  }, [hasCome, isReady, characters]);
  return hasCome;
}
