/** Forms that talk to the site by plain HTTP, for what must not pass through Reflex state. */
import { type ComponentProps, useState } from "react";

const OFFLINE = "The site did not answer. Check that it is running, then try again.";

export const post = (action: string, body?: FormData) =>
  ask(action, { method: "POST", body }, "That is too large to be recovery words or a key file.");

/** Throws an error that can be shown. */
export async function ask(url: string, request?: RequestInit, tooLarge?: string): Promise<Response> {
  const response = await fetch(url, request).catch(() => {
    throw new Error(OFFLINE);
  });
  if (response.ok) return response;
  const explained = response.headers.get("cache-control") === "no-store";
  if (response.status === 413 && (tooLarge || !explained))
    throw new Error(tooLarge ?? "That is too large to send.");
  throw new Error(explained || response.status < 500 ? await response.text() : OFFLINE);
}

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** A form that runs one request at a time and shows its failure in place. */
export function Attempt({
  run,
  children,
  ...form
}: ComponentProps<"form"> & { run(fields: FormData): Promise<void> }) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  return (
    <form
      {...form}
      method="post"
      aria-busy={busy}
      onSubmit={async (event) => {
        event.preventDefault();
        if (busy) return;
        setBusy(true);
        setError("");
        await run(new FormData(event.currentTarget)).catch((failure: Error) => setError(failure.message));
        setBusy(false);
      }}
    >
      {children}
      {error && (
        <p ref={reveal} role="alert" className="sa-account-error">
          {error}
        </p>
      )}
    </form>
  );
}
