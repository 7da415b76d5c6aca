/** Signing in inside a frame: a popup on our own origin asks, and hands the frame a one-time code. */
import { type ReactNode, useEffect, useState } from "react";
import { useHostOrigin } from "./panel_link";
import { post } from "./requests";

const NO_COOKIE =
  "This browser does not let the assistant keep you signed in here. It needs HTTPS, and cookies for this page.";

function fields(values: Record<string, string>) {
  const form = new FormData();
  for (const [name, value] of Object.entries(values)) form.set(name, value);
  return form;
}

function useAttempt() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  function attempt(work: () => Promise<void>) {
    setBusy(true);
    setError("");
    work().catch((failure: Error) => {
      setError(failure.message);
      setBusy(false);
    });
  }
  const problem = error && (
    <p role="alert" className="sa-account-error">
      {error}
    </p>
  );
  return { busy, attempt, problem, setError };
}

type Props = {
  consentPage: string;
  action: string;
  guestAction: string;
  statusAction: string;
  offersGuest: boolean;
};

export function FrameSignIn({ consentPage, action, guestAction, statusAction, offersGuest }: Props) {
  const host = useHostOrigin();
  const [popup, setPopup] = useState<Window | null>(null);
  const { busy, attempt, problem, setError } = useAttempt();

  function enter(by: string, values: Record<string, string>) {
    attempt(async () => {
      await post(by, fields({ host, ...values }));
      if (!(await (await fetch(statusAction)).json()).signedIn) throw new Error(NO_COOKIE);
      // The socket must connect again, with the cookie.
      location.reload();
    });
  }

  useEffect(() => {
    function hear({ source, origin, data }: MessageEvent) {
      if (!popup || source !== popup || origin !== location.origin) return;
      if (data?.seedAgents === "code" && typeof data.code === "string") enter(action, { code: data.code });
    }
    addEventListener("message", hear);
    return () => removeEventListener("message", hear);
  });

  function signIn() {
    popup?.close();
    const opened = open(
      `${consentPage}?${new URLSearchParams({ host })}`,
      "_blank",
      "popup,width=480,height=720",
    );
    setPopup(opened);
    setError(opened ? "" : "The sign-in window was blocked. Allow pop-ups for this page, then try again.");
  }

  const space = () => new URLSearchParams(location.search).get("space") ?? "";
  return (
    <div className="sa-frame-actions" aria-busy={busy}>
      {offersGuest && (
        <button
          type="button"
          className="sa-account-button"
          disabled={!host}
          onClick={() => busy || enter(guestAction, { space: space() })}
        >
          Chat as a guest
        </button>
      )}
      <button
        type="button"
        className="sa-account-button"
        data-quiet={offersGuest || undefined}
        disabled={!host}
        onClick={signIn}
      >
        Sign in
      </button>
      {problem}
    </div>
  );
}

/** In the popup. The code goes only to a window of our own origin, whoever opened this one. */
export function FrameConsent({
  action,
  host,
  children,
}: {
  action: string;
  host: string;
  children: ReactNode;
}) {
  const { busy, attempt, problem } = useAttempt();
  async function allow() {
    // A vault's own policy can cut the tie, and so does closing the page.
    if (!window.opener)
      throw new Error("This window has lost its page. Close it, and press Sign in there again.");
    const { code } = await (await post(action, fields({ host }))).json();
    window.opener.postMessage({ seedAgents: "code", code }, location.origin);
    close();
  }
  return (
    <div className="sa-frame-actions" aria-busy={busy}>
      {children}
      <button type="button" className="sa-account-button" onClick={() => busy || attempt(allow)}>
        Allow
      </button>
      <button type="button" className="sa-account-button" data-quiet onClick={() => close()}>
        Cancel
      </button>
      {problem}
    </div>
  );
}
