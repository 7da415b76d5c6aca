import AppWindow from "lucide-react/dist/esm/icons/app-window.mjs";
import Plus from "lucide-react/dist/esm/icons/plus.mjs";
import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { type HTMLAttributes, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { keepFocus, OVERLAY } from "./focus_keeper";
import { belongsToInputMethod } from "./keys";
import { never } from "./listeners";
import { isFramed, leaveOut, listenToHost, tellHost, usePage } from "./panel_link";
import { usePanelRoutes } from "./panel_routes";

const TAKES_ESCAPE = `${OVERLAY}, [role=listbox], input:focus`;
/** Where Reflex keeps the colour mode. */
const COLOR_MODE = "theme";

const close = () => tellHost({ seedAgents: "close" });

interface Props extends HTMLAttributes<HTMLDivElement> {
  site: string;
  onColorMode: (mode: string) => void;
}

export function Panel({ site, onColorMode, ...props }: Props) {
  usePanelRoutes(site);
  const followColorMode = useEffectEvent(({ key, newValue }: StorageEvent) => {
    if (key === COLOR_MODE && newValue) onColorMode(newValue);
  });

  useEffect(() => {
    const listening = new AbortController();
    function closeOnEscape(event: KeyboardEvent) {
      if (event.key !== "Escape" || belongsToInputMethod(event)) return;
      if (!document.querySelector(TAKES_ESCAPE)) close();
    }
    // Before a menu closes, and is no longer there to be seen.
    addEventListener("keydown", closeOnEscape, { capture: true, signal: listening.signal });
    addEventListener("storage", (event) => followColorMode(event), { signal: listening.signal });
    listenToHost();
    keepFocus();
    return () => listening.abort();
  }, []);

  return <main {...props} />;
}

export function ClosePanel() {
  if (!useSyncExternalStore(never, isFramed, () => false)) return null;
  return (
    <button type="button" className="sa-icon-button" aria-label="Close panel" title="Close" onClick={close}>
      <Cross size={16} />
    </button>
  );
}

export function PageContextChip() {
  const { name, hasSelection, lines, isLeftOut } = usePage();
  const [isOpen, setOpen] = useState(false);
  if (!lines.length) return null;
  const choice = isLeftOut ? "Send this page along" : "Leave this page out";
  return (
    <div className="sa-page-context" data-left-out={isLeftOut}>
      <div>
        <button
          type="button"
          aria-expanded={isOpen}
          title="See what is sent"
          onClick={() => setOpen(!isOpen)}
        >
          <AppWindow size={14} />
          <small>{isLeftOut ? "Not sent" : hasSelection ? "Selection in" : "Page"}</small>
          <bdi>{name}</bdi>
        </button>
        <button type="button" aria-label={choice} title={choice} onClick={() => leaveOut(!isLeftOut)}>
          {isLeftOut ? <Plus size={14} /> : <Cross size={14} />}
        </button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      {isOpen && <pre tabIndex={0}>{lines.join("\n")}</pre>}
    </div>
  );
}
