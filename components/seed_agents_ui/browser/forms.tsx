import { useEffect, useRef, useState } from "react";
import { read, write } from "./stored";

const LONGEST_OPENING_MS = 5000;

function endOpening() {
  for (const button of document.querySelectorAll(".sa-opening")) button.classList.remove("sa-opening");
}

// A dialog comes a round trip after the click, so its button shows at once that it is on its way.
globalThis.document?.addEventListener(
  "click",
  ({ target }) => {
    const button = (target as Element).closest?.("[data-opens-dialog]");
    button?.classList.add("sa-opening");
    if (button) setTimeout(() => button.classList.remove("sa-opening"), LONGEST_OPENING_MS);
  },
  { capture: true },
);

/** Radix returns the focus only to a dialog's own trigger, and ours are opened from several places. */
export function ReturnFocus() {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(endOpening, []);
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

/** When a stored value changes, so does the field of that name in the form around it, unless it was edited. */
export function FollowStored({ values }: { values: Record<string, string> }) {
  const marker = useRef<HTMLSpanElement>(null);
  const before = useRef(values);

  useEffect(() => {
    const fields = marker.current?.closest("form")?.elements;
    for (const [name, value] of Object.entries(values)) {
      const field = fields?.namedItem(name) as HTMLInputElement | null;
      if (field && field.value === before.current[name]) field.value = value;
    }
    before.current = values;
  }, [values]);

  return <span ref={marker} hidden />;
}
