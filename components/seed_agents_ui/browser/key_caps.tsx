import { useSyncExternalStore } from "react";
import { never } from "./listeners";
import { keyCaps, LETTERS_OFF, type Shortcut, shortcutNamed } from "./shortcuts";
import { useStored } from "./stored";

export function KeyCaps({ of }: { of: Pick<Shortcut, "key" | "mod"> }) {
  return (
    <span className="sa-keys">
      {keyCaps(of).map((cap) => (
        <kbd key={cap}>{cap}</kbd>
      ))}
    </span>
  );
}

/** The keys of a command, if it has any. Only the browser knows whether they are Ctrl or ⌘. */
export function KeyHint({ command }: { command: string }) {
  const isInBrowser = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  const lettersOff = useStored(LETTERS_OFF);
  const shortcut = shortcutNamed(command);
  if (!isInBrowser || !shortcut || (lettersOff && !shortcut.mod)) return null;
  return (
    <span className="sa-key-hint" aria-hidden>
      <KeyCaps of={shortcut} />
    </span>
  );
}
