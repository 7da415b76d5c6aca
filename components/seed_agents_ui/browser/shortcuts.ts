/** Every shortcut. The key handler, the help sheet, the palette's hints and the tooltips all read this table. */
import { belongsToInputMethod, isApple } from "./keys";

export interface Shortcut {
  /** The command that it runs. */
  name: string;
  key: string;
  /** With Ctrl, or ⌘ on Apple's devices, where Ctrl and a letter edits text. */
  mod?: boolean;
  group: string;
  /** The panel does not have it. */
  siteOnly?: boolean;
}

export const SHORTCUTS: Shortcut[] = [
  { name: "Command palette", key: "k", mod: true, group: "Anywhere" },
  { name: "Keyboard shortcuts", key: "?", group: "Anywhere" },
  { name: "New chat", key: "c", group: "Anywhere" },
  { name: "Search messages", key: "s", group: "Anywhere" },
  { name: "Find an agent", key: "a", group: "Anywhere" },
  { name: "Next chat", key: "j", group: "Anywhere", siteOnly: true },
  { name: "Previous chat", key: "k", group: "Anywhere", siteOnly: true },
  { name: "Assistant panel", key: "p", group: "Anywhere", siteOnly: true },
  { name: "Settings", key: ",", group: "Anywhere", siteOnly: true },
  { name: "Write a message", key: "m", group: "In a chat" },
  { name: "Leave the message box", key: "escape", group: "In a chat", siteOnly: true },
  { name: "Stop the reply", key: "x", group: "In a chat" },
  { name: "Rename chat", key: "r", group: "In a chat" },
];

/** Set in storage by someone whose dictation or screen reader sends letters. */
export const LETTERS_OFF = "seed-agents-letters-off";

const NOT_LATIN = /^[^\p{ASCII}\p{Script=Latin}]+$/u;
const PUNCTUATION: Record<string, [plain: string, shifted: string]> = {
  Slash: ["/", "?"],
  Comma: [",", "<"],
};

/** What the key types. On a layout without Latin letters, what the key in that place types on a US one. */
function characterOf({ key = "", code, shiftKey }: KeyboardEvent) {
  if (!NOT_LATIN.test(key)) return key.toLowerCase();
  return PUNCTUATION[code]?.[Number(shiftKey)] ?? code.replace(/^Key/, "").toLowerCase();
}

export function shortcutFor(event: KeyboardEvent) {
  if (belongsToInputMethod(event)) return;
  const key = characterOf(event);
  // Some layouts need AltGr for punctuation, and Windows reports that as Ctrl and Alt.
  const isAltGraph = event.getModifierState?.("AltGraph");
  const [mod, other] = isApple
    ? [event.metaKey, event.ctrlKey]
    : [event.ctrlKey && !isAltGraph, event.metaKey];
  if (other || (event.altKey && !isAltGraph) || (event.shiftKey && /[a-z]/.test(key))) return;
  return SHORTCUTS.find((each) => each.key === key && Boolean(each.mod) === mod);
}

export const shortcutNamed = (name: string | undefined) => SHORTCUTS.find((each) => each.name === name);

export const keyCaps = ({ key, mod }: Pick<Shortcut, "key" | "mod">) => [
  ...(mod ? [isApple ? "⌘" : "Ctrl"] : []),
  key === "escape" ? "Esc" : key.charAt(0).toUpperCase() + key.slice(1),
];
