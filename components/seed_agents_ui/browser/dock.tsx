/** The panel beside an app's pages. It stands above the router's outlet, so no change of route remounts it. */
import ArrowLeft from "lucide-react/dist/esm/icons/arrow-left.mjs";
import {
  type ComponentProps,
  type CSSProperties,
  createContext,
  type KeyboardEvent,
  type ReactNode,
  useContext,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { useLocation } from "react-router";
import { connectPanel } from "./panel_host";
import { useStored, write } from "./stored";
import "./leaving";

const OPEN = "sa-dock-open";
const WIDTH = "sa-dock-width";
const [NARROWEST, USUAL, WIDEST, STEP] = [320, 380, 720, 20];
const COVERS_PAGE = "(max-width: 1000px)";

const Toggle = createContext<{ isOpen: boolean; toggle: (opener: HTMLElement) => void } | null>(null);

function onScreenChange(listener: () => void) {
  const screen = matchMedia(COVERS_PAGE);
  screen.addEventListener("change", listener);
  return () => screen.removeEventListener("change", listener);
}

/** A toggle in a menu or a drawer is gone by the time the dock closes. */
function returnFocus(opener: HTMLElement | null, page: HTMLElement | null) {
  const others = page?.querySelectorAll<HTMLElement>("[data-dock-toggle], a, button") ?? [];
  const shown = [opener, ...others].filter((each) => each?.offsetParent);
  (shown.find((each) => each === opener || each?.matches("[data-dock-toggle]")) ?? shown[0])?.focus();
}

function Resizer({ width }: { width: number }) {
  const resize = (to: number) => write(WIDTH, `${Math.round(Math.min(Math.max(to, NARROWEST), WIDEST))}`);
  function step({ key }: KeyboardEvent) {
    if (key === "ArrowLeft" || key === "ArrowRight") resize(width + (key === "ArrowLeft" ? STEP : -STEP));
  }
  return (
    <hr
      tabIndex={0}
      aria-label="Panel width"
      aria-orientation="vertical"
      aria-valuemin={NARROWEST}
      aria-valuemax={WIDEST}
      aria-valuenow={width}
      onKeyDown={step}
      onDoubleClick={() => resize(USUAL)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) =>
        currentTarget.hasPointerCapture(pointerId) && resize(document.documentElement.clientWidth - clientX)
      }
    />
  );
}

export function Dock({ url, popup, children }: { url: string; popup: string; children: ReactNode }) {
  // The panel and its popup are pages of the same app, and have no dock of their own.
  const path = `${useLocation().pathname}/`;
  const isPanel = [url.split("?")[0], popup].some((own) => path.startsWith(`${own}/`));
  const [isWanted, setWanted] = useState(false);
  const isOpen = isWanted && !isPanel;
  const width = Number(useStored(WIDTH)) || USUAL;
  const isNarrow = useSyncExternalStore(
    onScreenChange,
    () => matchMedia(COVERS_PAGE).matches,
    () => false,
  );
  const [page, dock] = [useRef<HTMLDivElement>(null), useRef<HTMLElement>(null)];
  const panel = useRef<ReturnType<typeof connectPanel>>(null);
  const opener = useRef<HTMLElement>(null);
  /** After a reload the dock is open, but the focus is the page's. */
  const wasToggled = useRef(false);

  function show(open: boolean) {
    wasToggled.current = true;
    sessionStorage.setItem(OPEN, open ? "yes" : "");
    setWanted(open);
  }
  const close = useEffectEvent(() => show(false));

  function toggle(button: HTMLElement) {
    const menu = button.closest("[role=dialog], [role=menu]")?.id;
    opener.current = menu ? document.querySelector(`[aria-controls="${menu}"]`) : button;
    show(!isOpen);
  }

  useEffect(() => {
    setWanted(Boolean(sessionStorage.getItem(OPEN)));
    return () => {
      panel.current?.dispose();
      panel.current = null;
    };
  }, []);

  useEffect(() => {
    if (isOpen && !panel.current) {
      panel.current = connectPanel({ url: new URL(url, location.href).href, onClose: () => close() });
      dock.current?.append(panel.current.frame);
    }
    panel.current?.setActive(isOpen);
    if (!wasToggled.current) return;
    if (isOpen) panel.current?.focus();
    else returnFocus(opener.current, page.current);
  }, [isOpen, url, dock, page]);

  const style = { "--sa-dock-width": `min(${width}px, 100vw - 620px)` } as CSSProperties;
  return (
    <Toggle value={isPanel ? null : { isOpen, toggle }}>
      <div className="sa-docked" data-open={isOpen} data-covered={isNarrow} style={style}>
        <div ref={page} inert={isOpen && isNarrow}>
          {children}
        </div>
        <aside
          ref={dock}
          className="sa-dock"
          aria-label="Assistant panel"
          hidden={!isOpen}
          onKeyDown={({ key }) => key === "Escape" && show(false)}
        >
          {isNarrow ? (
            <button type="button" onClick={() => show(false)}>
              <ArrowLeft size={16} />
              Back to page
            </button>
          ) : (
            <Resizer width={width} />
          )}
        </aside>
      </div>
    </Toggle>
  );
}

export function DockToggle({ onClick, ...props }: ComponentProps<"button">) {
  const dock = useContext(Toggle);
  if (!dock) return null;
  return (
    <button
      {...props}
      type="button"
      data-dock-toggle
      aria-expanded={dock.isOpen}
      onClick={(event) => {
        dock.toggle(event.currentTarget);
        onClick?.(event);
      }}
    />
  );
}
