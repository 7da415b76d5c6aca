import { useEffect, useRef } from "react";
import { useLocation } from "react-router";

/** Resetting, unlike making the form anew, leaves the focus where it is. */
export function ResetForm({ version }: { version: string }) {
  const marker = useRef<HTMLSpanElement>(null);
  const seen = useRef(version);
  useEffect(() => {
    if (version && version !== seen.current) marker.current?.closest("form")?.reset();
    seen.current = version;
  }, [version]);
  return <span ref={marker} hidden />;
}

export function ScrollToHash() {
  const location = useLocation();
  useEffect(() => {
    const target = document.getElementById(location.hash.slice(1));
    target?.scrollIntoView();
    if (target instanceof HTMLFormElement) target.querySelector("input")?.focus({ preventScroll: true });
  }, [location]);
  return null;
}
