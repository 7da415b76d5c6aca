import { useEffect, useRef, useState } from "react";
import { read, write } from "./stored";

/** Radix returns the focus only to a dialog's own trigger, and ours are opened from several places. */
export function ReturnFocus() {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(
    () => () => void setTimeout(() => document.activeElement === document.body && opener?.focus()),
    [opener],
  );
  return null;
}

/** Keeps what is typed in the named fields of the form around it, until that form is submitted or reset. */
export function FormDraft({ draftKey, fields }: { draftKey: string; fields: string[] }) {
  const marker = useRef<HTMLSpanElement>(null);
  const names = fields.join(" ");

  useEffect(() => {
    const form = marker.current?.closest("form");
    if (!form || !draftKey) return;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    for (const name of names.split(" ")) {
      const field = form.elements.namedItem(name) as HTMLInputElement;
      const key = `sa-form:${draftKey}:${name}`;
      field.value = read(key) || field.value;
      field.addEventListener("input", () => write(key, field.value), options);
      for (const end of ["submit", "reset"]) form.addEventListener(end, () => write(key, ""), options);
    }
    return () => listening.abort();
  }, [draftKey, names]);

  return <span ref={marker} hidden />;
}
