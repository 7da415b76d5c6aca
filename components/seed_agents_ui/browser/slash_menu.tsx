/** The menu that `/` opens at the start of a line. The focus stays in the text. */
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
}

export interface Slash {
  query: string;
  /** The blocks that can go where the caret is. */
  blocks: SlashCommand[];
  /** Nothing else is offered. */
  alone?: boolean;
  anchor: { left: number; top: number; bottom: number };
  erase(): void;
}

const MARGIN = 8;

const matches = ({ name, label }: SlashEntry, query: string) =>
  [name, ...label.toLowerCase().split(" ")].some((word) => word.startsWith(query.toLowerCase()));

export function useSlashMenu(commands: SlashCommand[], field: HTMLElement | undefined) {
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
  const shown = offered.filter((each) => matches(each, query));
  const index = chosen.query === query ? chosen.index : 0;
  const open = shown.length > 0;

  function run(command?: SlashCommand) {
    slash?.erase();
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
          <kbd aria-hidden>{command.hint}</kbd>
        </button>
      ))}
    </div>
  );
}
