import { useEffect, useEffectEvent } from "react";

export const ASK_AGAIN_MS = 2000;

/** Asks for as long as something is `wanted`, since a question or its answer can be lost. A new value asks at once. */
export function useAsking(wanted: unknown, question: () => void) {
  const ask = useEffectEvent(question);
  useEffect(() => {
    if (!wanted) return;
    ask();
    const timer = setInterval(() => ask(), ASK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [wanted]);
}
