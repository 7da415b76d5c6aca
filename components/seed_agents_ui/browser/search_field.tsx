/** A field whose text is the `q` of the page's address. The address follows a moment behind the typing. */

import { type ComponentProps, useEffect, useRef } from "react";
import { useSearchParams } from "react-router";
import { belongsToInputMethod } from "./keys";

const PAUSE_MS = 200;
const STOPS = ".sa-search-field input, .sa-hits a";
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function moveFocus(event: KeyboardEvent) {
  const step = STEPS[event.key];
  if (!step || belongsToInputMethod(event)) return;
  const stops = [...document.querySelectorAll<HTMLElement>(STOPS)];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}

export function SearchField({ children }: ComponentProps<"form">) {
  const [parameters, setParameters] = useSearchParams();
  const query = parameters.get("q") ?? "";
  const field = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const sent = useRef<string>(undefined);

  function send() {
    clearTimeout(timer.current);
    const next = new URLSearchParams(location.search);
    sent.current = field.current?.value ?? "";
    if (sent.current) next.set("q", sent.current);
    else next.delete("q");
    setParameters(next, { replace: true });
  }

  useEffect(() => {
    // More may have been typed since our own change of the address.
    if (field.current && query !== sent.current) field.current.value = query;
    sent.current = undefined;
  }, [query]);

  useEffect(() => {
    field.current?.focus();
    document.addEventListener("keydown", moveFocus);
    return () => {
      document.removeEventListener("keydown", moveFocus);
      clearTimeout(timer.current);
    };
  }, []);

  return (
    <search className="sa-search-field">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        {children}
        <input
          ref={field}
          type="search"
          aria-label="Search chats"
          placeholder="Search chats…"
          autoComplete="off"
          spellCheck={false}
          dir="auto"
          onChange={() => {
            clearTimeout(timer.current);
            timer.current = setTimeout(send, PAUSE_MS);
          }}
        />
      </form>
    </search>
  );
}
