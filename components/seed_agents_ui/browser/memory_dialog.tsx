/** The questions asked before a file is created, fetched, deleted or published. */
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { CopyButton } from "./copy_button";
import { keepOpenWhileComposing } from "./keys";
import { Button, Notice, nameOf } from "./memory_parts";

export interface Outcome {
  serial: number;
  action: string;
  path: string;
  problem: string;
  address: string;
}

export interface Question {
  action: "create" | "fetch" | "delete" | "publish";
  /** The file in question, or what a path field starts with. */
  path: string;
  isFolder?: boolean;
  unsaved?: boolean;
  waiting?: boolean;
  outcome?: Outcome;
}

export function Address({ address }: { address: string }) {
  return (
    <span className="sa-memory-address">
      <code>{address}</code>
      <CopyButton text={address} label="Copy the address" />
    </span>
  );
}

function Field({ label, ...input }: { label: string } & React.ComponentProps<"input">) {
  return (
    <label>
      {label}
      <input autoComplete="off" autoCapitalize="off" spellCheck={false} maxLength={8000} {...input} />
    </label>
  );
}

function wording({ action, path, isFolder, unsaved }: Question): [string, string, string, ReactNode?] {
  const name = nameOf(path);
  switch (action) {
    case "create":
      return [
        "New file",
        "Folders in the path are made for you.",
        "Create",
        <Field
          key="path"
          label="Path"
          name="path"
          defaultValue={path}
          placeholder="notes/ideas.md"
          required
        />,
      ];
    case "fetch":
      return [
        "Download from a URL",
        "The server fetches the file and keeps it in memory.",
        "Download",
        <>
          <Field label="URL" name="url" inputMode="url" placeholder="https://" required />
          <Field label="Save as (optional)" name="path" placeholder="downloads/, under its own name" />
        </>,
      ];
    case "delete": {
      const what = isFolder ? `${path} and everything in it` : path;
      const edits = unsaved ? ", and so will your unsaved edits" : "";
      return [`Delete ${name}?`, `${what} will be gone for good${edits}.`, "Delete"];
    }
    case "publish": {
      const edits = unsaved ? " Your unsaved edit is not included." : "";
      const risk = "Anyone with the address can read it, and it cannot be taken back.";
      return [`Publish ${name} to IPFS?`, risk + edits, "Publish"];
    }
  }
}

interface Props {
  question: Question;
  onAnswer(fields: { path: string; url: string }): void;
  onClose(): void;
}

export function MemoryDialog({ question, onAnswer, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const { action, path, waiting, outcome } = question;
  const [title, text, verb, fields] = wording(question);
  const address = outcome?.address;
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    const field = shown?.querySelector("input");
    field?.setSelectionRange(field.value.length, field.value.length);
    // Closing is what gives the focus back.
    return () => shown?.close();
  }, []);

  return (
    <dialog
      ref={dialog}
      className="sa-memory-dialog"
      aria-labelledby={id}
      onCancel={onClose}
      onKeyDown={keepOpenWhileComposing}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!waiting) onAnswer({ path, url: "", ...Object.fromEntries(new FormData(event.currentTarget)) });
        }}
      >
        <header>
          <h2 id={id}>{address ? `Published ${nameOf(path)}` : title}</h2>
          <p>{address ? "This address keeps this version, even if the file changes later." : text}</p>
        </header>
        {fields}
        {address && <Address address={address} />}
        {outcome?.problem && <Notice tone="problem" text={outcome.problem} />}
        <div className="sa-memory-buttons">
          <Button onClick={onClose}>{address || waiting ? "Close" : "Cancel"}</Button>
          {!address && (
            <Button type="submit" look={action === "delete" ? "danger" : "solid"} aria-disabled={waiting}>
              {waiting ? "Working…" : verb}
            </Button>
          )}
        </div>
      </form>
    </dialog>
  );
}
