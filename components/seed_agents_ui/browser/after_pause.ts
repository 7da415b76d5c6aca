import { useEffect, useState } from "react";

const PAUSE_MS = 800;

class AfterPause {
  private timer?: ReturnType<typeof setTimeout>;
  private report?: () => void;

  /** Takes the place of any report that is still waiting. */
  schedule(report: () => void) {
    this.cancel();
    this.report = report;
    this.timer = setTimeout(this.flush, PAUSE_MS);
  }

  cancel() {
    clearTimeout(this.timer);
    this.report = undefined;
  }

  flush = () => {
    const { report } = this;
    this.cancel();
    report?.();
  };
}

/** Reports an edit once the typing pauses, or sooner if its field or the page goes away. */
export function useAfterPause() {
  const [pause] = useState(() => new AfterPause());
  useEffect(() => {
    // Reflex closes its socket as the page unloads, so this must come first.
    const mounted = new AbortController();
    for (const type of ["beforeunload", "pagehide", "visibilitychange"]) {
      addEventListener(type, pause.flush, { capture: true, signal: mounted.signal });
    }
    return () => {
      mounted.abort();
      pause.flush();
    };
  }, [pause]);
  return pause;
}
