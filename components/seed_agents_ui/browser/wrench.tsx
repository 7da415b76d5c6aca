import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { belongsToInputMethod } from "./keys";

interface Props {
  label: string;
  className?: string;
  children?: ReactNode;
  onClose?: () => void;
}

/** Closes on Escape, and then leaves the focus in the composer beside it. */
export function WrenchPalette({ label, className, children, onClose }: Props) {
  const palette = useRef<HTMLElement>(null);

  useEffect(() => {
    const foot = palette.current?.parentElement;
    return () => {
      if (document.activeElement !== document.body) return;
      foot?.querySelector<HTMLElement>(".sa-editor :is(textarea, [contenteditable])")?.focus();
    };
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape" && !belongsToInputMethod(event)) onClose?.();
  }

  return (
    <section ref={palette} aria-label={label} className={className} onKeyDown={onKeyDown}>
      {children}
    </section>
  );
}
