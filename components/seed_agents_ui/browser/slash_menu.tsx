/** The menu that `/` opens at the start of a line. The focus stays in the text. */
import SquareTerminal from "lucide-react/dist/esm/icons/square-terminal.mjs";
import { type ComponentType, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { belongsToInputMethod } from "./keys";

export interface SlashEntry {
  /** What to type after the slash. The start of any word of the label works too. */
  name: string;
  label: string;
  hint?: string;
  Icon: ComponentType<{ size?: number }>;
}

export interface SlashCommand extends SlashEntry {
  /** Called once the slash and the letters after it are erased. */
  run(): void;
  /** It goes on from what was typed, so nothing is erased. */
  completes?: boolean;
}

/** Choices for what follows the pattern `after`, each a text and a hint. */
export interface Completions {
  after: string;
  choices: [string, string][];
}

export interface Slash {
  query: string;
  /** The blocks that can go where the caret is. */
  blocks: SlashCommand[];
  /** Nothing else is offered. */
  alone?: boolean;
  /** The text before the caret, if nothing comes before its slash. */
  opening?: { typed: string; replace(from: number, text: string): void };
  anchor: { left: number; top: number; bottom: number };
  erase(): void;
}

const MARGIN = 8;

const matches = ({ name, label }: SlashEntry, query: string) =>
  [name, ...label.toLowerCase().split(" ")].some((word) => word.startsWith(query.toLowerCase()));

function completing({ typed, replace }: NonNullable<Slash["opening"]>, completions: Completions[]) {
  const found = completions.flatMap(({ after, choices }) => {
    const start = new RegExp(after, "i").exec(typed)?.[0];
    if (start === undefined) return [];
    const rest = typed.slice(start.length).toLowerCase();
    const earlier = start.split(/[\s,]+/).slice(3);
    return choices
      .filter(([text]) => text.toLowerCase().startsWith(rest) && !earlier.includes(text))
      .map(([text, hint]) => ({ text, hint, from: start.length, whole: text.length === rest.length }));
  });
  // Once a choice that needs nothing more is typed out, Enter must send it.
  if (found.some(({ whole, text }) => whole && !/[ "]$/.test(text))) return [];
  return found
    .filter(({ whole }) => !whole)
    .map(
      ({ text, hint, from }): SlashCommand => ({
        name: text,
        label: text.replace(/"$/, "“…”"),
        hint,
        Icon: SquareTerminal,
        completes: true,
        run: () => replace(from, text),
      }),
    );
}

export function useSlashMenu(
  commands: SlashCommand[],
  completions: Completions[],
  field: HTMLElement | undefined,
) {
  const id = useId();
  const [slash, setSlash] = useState<Slash>();
  const [chosen, setChosen] = useState({ query: "", index: 0 });
  const [dismissed, setDismissed] = useState(false);
  if (!slash && (dismissed || chosen.index)) {
    setDismissed(false);
    setChosen({ query: "", index: 0 });
  }

  const offered = slash && !dismissed ? [...slash.blocks, ...(slash.alone ? [] : commands)] : [];
  const query = slash?.query ?? "";
  const completed = slash?.opening && !dismissed ? completing(slash.opening, completions) : [];
  // They arrive late, so they go last, where they cannot move what is about to be chosen.
  const shown = [...offered.filter((each) => matches(each, query)), ...completed];
  const index = chosen.query === query ? chosen.index : 0;
  const open = shown.length > 0;

  function run(command?: SlashCommand) {
    if (!command?.completes) slash?.erase();
    command?.run();
  }

  function onKey(event: KeyboardEvent) {
    if (!open || event.shiftKey || event.ctrlKey || event.metaKey) return false;
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (step !== undefined) setChosen({ query, index: (index + step) % shown.length });
    else if (event.key === "Enter" || event.key === "Tab") run(shown[index]);
    else return false;
    return true;
  }

  useEffect(() => {
    if (!open) return;
    // A dialog listens for Escape on the document, and would close along with the menu.
    function dismiss(event: KeyboardEvent) {
      if (event.key !== "Escape" || belongsToInputMethod(event)) return;
      event.stopPropagation();
      setDismissed(true);
    }
    addEventListener("keydown", dismiss, true);
    return () => removeEventListener("keydown", dismiss, true);
  }, [open]);

  useEffect(() => {
    if (!open) return;
    field?.setAttribute("aria-controls", id);
    field?.setAttribute("aria-activedescendant", `${id}-${index}`);
    return () => {
      field?.removeAttribute("aria-controls");
      field?.removeAttribute("aria-activedescendant");
    };
  }, [field, open, id, index]);

  const menu = slash && open && (
    <Menu
      id={id}
      anchor={slash.anchor}
      commands={shown}
      index={index}
      onPoint={(index) => setChosen({ query, index })}
      onRun={run}
    />
  );
  return { menu, setSlash, onKey };
}

interface MenuProps {
  id: string;
  anchor: Slash["anchor"];
  commands: SlashCommand[];
  index: number;
  onPoint(index: number): void;
  onRun(command: SlashCommand): void;
}

function Menu({ id, anchor, commands, index, onPoint, onRun }: MenuProps) {
  const element = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const menu = element.current;
    if (!menu) return;
    // As a popover it is clipped by nothing that scrolls around the editor.
    menu.togglePopover(true);
    const below = innerHeight - anchor.bottom;
    const downward = below > menu.scrollHeight + 2 * MARGIN || below > anchor.top;
    menu.style.maxHeight = `${(downward ? below : anchor.top) - 2 * MARGIN}px`;
    menu.style.top = `${downward ? anchor.bottom + MARGIN : anchor.top - MARGIN - menu.offsetHeight}px`;
    menu.style.left = `${Math.min(anchor.left, innerWidth - menu.offsetWidth - MARGIN)}px`;
    menu.children[index]?.scrollIntoView({ block: "nearest" });
  });

  return (
    <div
      ref={element}
      id={id}
      popover="manual"
      role="listbox"
      aria-label="Insert"
      className="sa-slash-menu"
      onMouseDown={(event) => event.preventDefault()}
    >
      {commands.map((command, at) => (
        <button
          key={command.name}
          id={`${id}-${at}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          onMouseMove={() => at === index || onPoint(at)}
          onClick={() => onRun(command)}
        >
          <command.Icon size={16} />
          <span>{command.label}</span>
          {command.completes ? <small>{command.hint}</small> : <kbd aria-hidden>{command.hint}</kbd>}
        </button>
      ))}
    </div>
  );
}
