/** The shortcuts, and the palette's box. The box takes text at once; what lists the rows loads on first use. */
import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { commandNamed, runCommand, stepThroughChats } from "./commands";
import { OVERLAY } from "./focus_keeper";
import { belongsToInputMethod, isApple, stepped } from "./keys";
import { lazyModule } from "./lazy";
import { Modal } from "./modal";
import type { Mode, Sources } from "./palette_rows";
import { keyCaps, LETTERS_OFF, shortcutFor, shortcutNamed } from "./shortcuts";
import { read } from "./stored";

export { KeyHint } from "./key_caps";

const useResults = lazyModule(() => import("./palette_results"));
const useSheet = lazyModule(() => import("./shortcut_sheet"));

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable=true]";
/** These have keys of their own. */
const WIDGETS = "[role=tree], [role=listbox], [role=combobox], audio, video";
const LONGEST_QUERY = 200;
const PROMPTS: Record<Mode, string> = {
  all: "Search or run a command…",
  agents: "Find an agent…",
  chat: "New chat with…",
  recipient: "Send to…",
};

type View = Mode | "shortcuts";

function Box({ mode, onClose, ...sources }: Sources & { mode: Mode; onClose(): void }) {
  const [query, setQuery] = useState("");
  const [activeId, setActiveId] = useState<string>();
  /** Enter was pressed before there was a row to take. */
  const [isEager, setEager] = useState(false);
  const keys = useRef<(key: string) => boolean>(null);
  const listId = useId();
  const Results = useResults(true)?.Results;
  return (
    <Modal className="sa-palette" aria-label="Command palette" onClose={onClose}>
      <input
        role="combobox"
        aria-label={PROMPTS[mode].slice(0, -1)}
        aria-autocomplete="list"
        aria-expanded={Boolean(activeId)}
        aria-controls={listId}
        aria-activedescendant={activeId}
        placeholder={PROMPTS[mode]}
        maxLength={LONGEST_QUERY}
        dir="auto"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        enterKeyHint="go"
        onChange={({ target }) => {
          setQuery(target.value.trim());
          setEager(false);
        }}
        onKeyDown={(event) => {
          if (belongsToInputMethod(event)) return;
          const isTaken = keys.current?.(event.key);
          if (isTaken || event.key === "Enter") event.preventDefault();
          if (!isTaken && event.key === "Enter") setEager(true);
        }}
      />
      {Results ? (
        <Results
          {...sources}
          {...{ mode, query, listId, keys, isEager }}
          onActive={setActiveId}
          onClose={() => flushSync(onClose)}
        />
      ) : (
        <p role="status">Loading…</p>
      )}
    </Modal>
  );
}

/** When it is first needed, so that a control shown where no shortcut works never claims one. */
function addTooltip({ target }: Event) {
  const control = (target as Element).closest?.<HTMLElement>(":is(a, button, input)[data-command]");
  const shortcut = shortcutNamed(control?.dataset.command);
  if (!control || !shortcut) return;
  const isOn = shortcut.mod || !read(LETTERS_OFF);
  const keys = keyCaps(shortcut).join(isApple ? "" : "+");
  control.title = isOn ? `${shortcut.name} (${keys})` : shortcut.name;
  control.ariaKeyShortcuts = isOn ? keys.replace("Ctrl", "Control").replace("⌘", "Meta+") : null;
}

export function Palette(sources: Sources) {
  const [view, setView] = useState<View>();
  const Sheet = useSheet(view === "shortcuts")?.ShortcutSheet;
  const close = () => setView(undefined);
  const show = (next?: View) => flushSync(() => setView(next));

  function actionOf(name: string, target: HTMLElement) {
    if (name === "Command palette") return () => show(view === "all" ? undefined : "all");
    if (name === "Next chat") return () => stepThroughChats(1);
    if (name === "Previous chat") return () => stepThroughChats(-1);
    // In a panel, Escape closes that.
    if (name === "Leave the message box")
      return parent === window && target.closest(".sa-composer") ? () => target.blur() : undefined;
    const control = commandNamed(name);
    return control && (() => runCommand(control));
  }

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const shortcut = shortcutFor(event);
    const target = event.target as HTMLElement;
    if (!shortcut || (target.closest(OVERLAY) && !(view && shortcut.mod))) return;
    const isStep = shortcut.name === "Next chat" || shortcut.name === "Previous chat";
    if (event.repeat && !isStep) return void (shortcut.mod && event.preventDefault());
    // The editor prevents the default of every Escape.
    if (shortcut.key !== "escape") {
      if (event.defaultPrevented) return;
      if (!shortcut.mod && (read(LETTERS_OFF) || target.closest(`${FIELDS}, ${WIDGETS}`))) return;
    }
    const action = actionOf(shortcut.name, target);
    if (!action) return;
    event.preventDefault();
    stepped.to = "";
    action();
  });

  const onClick = useEffectEvent(({ target, isTrusted }: MouseEvent) => {
    if (isTrusted) stepped.to = "";
    const opener = (target as Element).closest?.<HTMLElement>("[data-palette]");
    if (opener) setView(opener.dataset.palette as View);
  });

  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    addEventListener("keydown", (event) => onKey(event), options);
    addEventListener("click", (event) => onClick(event), { ...options, capture: true });
    for (const type of ["pointerover", "focusin"]) addEventListener(type, addTooltip, options);
    return () => listening.abort();
  }, []);

  if (view === "shortcuts") return Sheet ? <Sheet onClose={close} /> : null;
  return view ? <Box key={view} {...sources} mode={view} onClose={close} /> : null;
}
