import {
  createContext,
  type HTMLAttributes,
  type ReactNode,
  useContext,
  useEffect,
  useRef,
  useState,
} from "react";

const Drawer = createContext<{ open: boolean; toggle: () => void } | null>(null);

export function Shell({ children, className = "", ...props }: HTMLAttributes<HTMLDivElement>) {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const shell = root.current;
    const [sidebar, main] = [shell?.querySelector(".sa-sidebar"), shell?.querySelector("main")];
    if (!open || !shell || !sidebar || !main) return;
    const opener = document.activeElement as HTMLElement | null;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const close = () => setOpen(false);
    const leaves = (target: EventTarget | null) =>
      target === shell || (target as Element).closest("a, [data-dock-toggle], [data-leaves]");
    shell.addEventListener("click", (event) => leaves(event.target) && close(), options);
    shell.addEventListener("keydown", (event) => event.key === "Escape" && close(), options);
    matchMedia("(max-width: 800px)").addEventListener("change", close, options);
    main.inert = true;
    sidebar.querySelector("a")?.focus();
    return () => {
      listening.abort();
      main.inert = false;
      opener?.focus();
    };
  }, [open]);

  return (
    <div {...props} ref={root} className={`sa-shell ${className}`} data-drawer={open ? "open" : "closed"}>
      <Drawer value={{ open, toggle: () => setOpen(!open) }}>{children}</Drawer>
    </div>
  );
}

/** Renders nothing outside a shell, so one header serves both the site and a panel. */
export function SidebarToggle({ children }: { children: ReactNode }) {
  const drawer = useContext(Drawer);
  if (!drawer) return null;
  return (
    <button
      type="button"
      className="sa-icon-button sa-sidebar-toggle"
      aria-label="Show sidebar"
      aria-expanded={drawer.open}
      onClick={drawer.toggle}
    >
      {children}
    </button>
  );
}

/** On a narrow screen the tabs scroll, and the current one must not be among those out of sight. */
export function TabBar({ current, ...props }: HTMLAttributes<HTMLDivElement> & { current: string }) {
  const bar = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const tabs = bar.current;
    const tab = current && tabs?.querySelector<HTMLElement>("[aria-current=page]");
    if (!tabs || !tab) return;
    const sizes = new ResizeObserver(() =>
      tabs.scrollTo({ left: tab.offsetLeft + (tab.offsetWidth - tabs.offsetWidth) / 2 }),
    );
    sizes.observe(tabs);
    return () => sizes.disconnect();
  }, [current]);
  // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's controls
  return <div {...props} ref={bar} role="group" aria-label="Tabs" />;
}
