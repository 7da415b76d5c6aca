import { type MouseEvent, useEffect } from "react";
import { focusMain, keepFocus } from "./focus_keeper";

/** Pages give the address's fragment a meaning of their own, so it is left as it is. */
function skip(event: MouseEvent) {
  event.preventDefault();
  focusMain();
}

export function SkipLink({ href }: { href: string }) {
  useEffect(keepFocus, []);
  return (
    <a href={href} className="sa-skip-link" onClick={skip}>
      Skip to content
    </a>
  );
}
