// Sign-in secrets travel by plain POST from here, so they never pass through Reflex state.

import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { copyText } from "./clipboard";
import { forgetAllFiles } from "./file_store";
import { Attempt, post } from "./requests";

function focus(element: HTMLElement | null) {
  element?.focus();
}

type FormProps = ComponentProps<"form"> & { action: string; forgetPrefix?: string };

/** Posts its fields, then reloads the page, whose socket must reconnect with the new cookie. */
export function AccountForm({ forgetPrefix, ...form }: FormProps) {
  async function run(fields: FormData) {
    await post(form.action, fields);
    if (forgetPrefix) {
      for (const store of [localStorage, sessionStorage])
        for (const key of Object.keys(store)) if (key.startsWith(forgetPrefix)) store.removeItem(key);
      await forgetAllFiles();
    }
    location.reload();
  }
  return <Attempt {...form} run={run} />;
}

export function VaultForm(form: FormProps) {
  async function run(fields: FormData) {
    fields.set("page", location.pathname + location.search + location.hash);
    location.assign((await (await post(form.action, fields)).json()).url);
  }
  return <Attempt {...form} run={run} />;
}

type Recovery = { words: string; fileName: string; fileText: string };

/** Asks for new recovery words, has the person save them, then signs in with them. */
export function NewAccount(props: { action: string; signInAction: string; children: ReactNode }) {
  const [recovery, setRecovery] = useState<Recovery>();
  const [saved, setSaved] = useState(false);
  if (!recovery) {
    return (
      <Attempt
        className="sa-account-form"
        run={async () => setRecovery(await (await post(props.action)).json())}
      >
        {props.children}
      </Attempt>
    );
  }
  return (
    <AccountForm className="sa-account-form" action={props.signInAction}>
      <p className="sa-account-note">
        <strong>Save these words.</strong> They are the only way back into this account after you sign out or
        clear this browser. Nobody can reset them, and anyone who has them can act as you.
      </p>
      <ol className="sa-recovery-words" aria-label="Your recovery words" translate="no">
        {recovery.words.split(" ").map((word, place) => (
          <li key={place}>{word}</li>
        ))}
      </ol>
      <input type="hidden" name="words" value={recovery.words} />
      <a
        ref={focus}
        className="sa-account-button"
        data-quiet={saved || undefined}
        href={`data:text/plain;charset=utf-8,${encodeURIComponent(recovery.fileText)}`}
        download={recovery.fileName}
        onClick={() => setSaved(true)}
      >
        Download recovery words
      </a>
      <button type="submit" className="sa-account-button" disabled={!saved}>
        Continue
      </button>
    </AccountForm>
  );
}

/** Reloads on coming back to a tab whose browser has signed in since. */
export function SignInWatch({ action }: { action: string }) {
  useEffect(() => {
    async function check() {
      const status = await fetch(action).then(
        (response) => response.json(),
        () => null,
      );
      if (status?.signedIn) location.reload();
    }
    window.addEventListener("focus", check);
    return () => window.removeEventListener("focus", check);
  }, [action]);
  return null;
}

export function CopyAccountId({ accountId, children }: { accountId: string; children: ReactNode }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => setCopied(await copyText(accountId));
  return (
    <button type="button" className="sa-account-item" aria-live="polite" onClick={copy}>
      {children}
      {copied ? "Copied" : "Copy account id"}
    </button>
  );
}
