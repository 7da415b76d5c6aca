import { useEffect, useState } from "react";
import { onLeaving } from "./leaving";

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
    const stop = onLeaving(pause.flush);
    return () => {
      stop();
      pause.flush();
    };
  }, [pause]);
  return pause;
}
