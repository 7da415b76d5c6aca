import ArrowRight from "lucide-react/dist/esm/icons/arrow-right.mjs";
import MessageSquare from "lucide-react/dist/esm/icons/message-square.mjs";
import Pencil from "lucide-react/dist/esm/icons/pencil.mjs";
import Search from "lucide-react/dist/esm/icons/search.mjs";
import TextQuote from "lucide-react/dist/esm/icons/text-quote.mjs";
import {
  type RefObject,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useState,
} from "react";
import { useNavigate } from "react-router";
import { commandNamed, commandsOnPage, runCommand } from "./commands";
import { onCaughtUp } from "./connection";
import { KeyHint } from "./key_caps";
import { type Mode, type Row, rowsFor, type Sources } from "./palette_rows";
import { RelativeTime } from "./relative_time";
import "./palette_results.css";

const PAUSE_MS = 80;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };
const ICONS = { Chats: MessageSquare, "Recent chats": MessageSquare, Messages: TextQuote, Search };

interface Props extends Sources {
  mode: Mode;
  query: string;
  listId: string;
  /** Is given the keys pressed in the box, and says whether it took them. */
  keys: RefObject<((key: string) => boolean) | null>;
  isEager: boolean;
  onActive(id: string | undefined): void;
  onClose(): void;
}

function Lead({ row }: { row: Row }) {
  const drawn = row.control?.querySelector(":scope > svg");
  const Icon =
    ICONS[row.group as keyof typeof ICONS] ?? (row.control?.matches("input") ? Pencil : ArrowRight);
  if (row.agent)
    return (
      <i aria-hidden data-accent-color={row.color}>
        {[...row.agent][0]?.toUpperCase()}
      </i>
    );
  if (drawn) return <i aria-hidden ref={(slot) => slot?.replaceChildren(drawn.cloneNode(true))} />;
  return (
    <i aria-hidden>
      <Icon size={16} />
    </i>
  );
}

export function Results({ mode, query, listId, keys, isEager, onActive, onClose, ...sources }: Props) {
  const navigate = useNavigate();
  // An answer is kept on the server, and must not pass for one to a later opening of the palette.
  const [opening] = useState(Math.random);
  const asked = `${opening} ${query}`;
  const needsServer = Boolean(query) || mode !== "all";
  const found = sources.found.asked === asked ? sources.found : undefined;
  const isWaiting = needsServer && !found?.is_complete;
  const rows = rowsFor(mode, query, commandsOnPage(), sources, found);
  const [chosen, setChosen] = useState({ query, key: "" });
  const place = Math.max(chosen.query === query ? rows.findIndex(({ key }) => key === chosen.key) : 0, 0);
  const active = rows[place];
  const idOf = (row: Row) => `${listId}-${row.key.replace(/\s/g, "_")}`;
  const activeId = active && idOf(active);

  function take({ control, href = "" }: Row) {
    onClose();
    if (control) return runCommand(control);
    if (mode !== "recipient") return navigate(href, { replace: false });
    sources.onRecipient(href);
    const composer = commandNamed("Write a message");
    if (composer) runCommand(composer);
  }

  useImperativeHandle(keys, () => (key: string) => {
    const step = STEPS[key];
    if (!active || (!step && key !== "Enter")) return false;
    if (!step) take(active);
    else {
      const last = rows.length - 1;
      const to =
        Math.abs(step) === 1 ? (place + step) % rows.length : Math.min(Math.max(place + step, 0), last);
      setChosen({ query, key: rows.at(to)?.key ?? "" });
    }
    return true;
  });

  const ask = useEffectEvent(() => sources.onFind(asked, query, mode));
  useEffect(() => {
    if (!needsServer) return;
    const timer = setTimeout(() => ask(), query ? PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [needsServer, query]);
  useEffect(() => (needsServer ? onCaughtUp(() => ask()) : undefined), [needsServer]);

  const takeActive = useEffectEvent(() => active && take(active));
  useEffect(() => {
    if (!isEager || !activeId) return;
    // Closing flushes, which React does not allow from inside an effect.
    const timer = setTimeout(() => takeActive());
    return () => clearTimeout(timer);
  }, [isEager, activeId]);

  useLayoutEffect(() => {
    onActive(activeId);
    document.getElementById(activeId ?? "")?.scrollIntoView({ block: "nearest" });
  }, [activeId, onActive]);

  const groups = [...new Set(rows.map(({ group }) => group))];
  const count = rows.length === 1 ? "1 result." : `${rows.length} results.`;
  const note = isWaiting
    ? "Searching…"
    : found?.note || (rows.some(({ group }) => group !== "Search") ? "" : "Nothing matches.");
  return (
    <>
      <div
        id={listId}
        role="listbox"
        aria-label="Results"
        tabIndex={-1}
        hidden={!rows.length}
        onMouseDown={(event) => event.preventDefault()}
      >
        {groups.map((group) => (
          // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's controls
          <div key={group} role="group" aria-label={group}>
            <div aria-hidden>{group === "Search" ? "" : group}</div>
            {rows
              .filter((row) => row.group === group)
              .map((row) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents: the box has the focus, and takes the keys
                <div
                  key={row.key}
                  id={idOf(row)}
                  role="option"
                  tabIndex={-1}
                  aria-selected={row === active}
                  onPointerMove={() => row !== active && setChosen({ query, key: row.key })}
                  onClick={() => take(row)}
                >
                  <Lead row={row} />
                  <bdi>
                    {row.label}
                    {row.pieces?.map(({ text, marked }, at) =>
                      marked ? <mark key={at}>{text}</mark> : text,
                    )}
                  </bdi>
                  <small dir="auto">{row.detail}</small>
                  {row.at ? <RelativeTime at={row.at} /> : null}
                  {row.control && <KeyHint command={row.label} />}
                </div>
              ))}
          </div>
        ))}
      </div>
      <p role="status">
        {!isWaiting && rows.length > 0 && <span className="sa-palette-count">{count} </span>}
        {note}
        {!note && <span aria-hidden>↑ ↓ to choose · Enter to open · Esc to close</span>}
      </p>
    </>
  );
}
