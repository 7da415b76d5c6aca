/** Our pages and a host's never share a document, so each has its own headers, and a socket with today's cookie. */
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "react-router";
import "./leaving";

export function OwnDocument({ pattern, children }: { pattern: string; children: ReactNode }) {
  const isOurs = new RegExp(pattern, "i").test(useLocation().pathname);
  const [wasOurs] = useState(isOurs);
  const hasCrossed = isOurs !== wasOurs;
  useEffect(() => {
    if (hasCrossed) location.reload();
  }, [hasCrossed]);
  return hasCrossed ? null : children;
}
