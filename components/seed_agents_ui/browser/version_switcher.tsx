/** Steps between the chats that part at a row. Each step is another page, so the focus is handed across. */
import Left from "lucide-react/dist/esm/icons/chevron-left.mjs";
import Right from "lucide-react/dist/esm/icons/chevron-right.mjs";
import { type MouseEvent, useEffect, useRef } from "react";
import { Link } from "react-router";
import { stepped } from "./keys";

const WAYS = {
  previous: { Icon: Left, label: "Previous version" },
  next: { Icon: Right, label: "Next version" },
};
type Way = keyof typeof WAYS;
const LAST_SEGMENT = /[^/]+\/?$/;

let taken: { way: Way; hash: string } | undefined;

function Step({ way, href }: { way: Way; href: string }) {
  const { Icon, label } = WAYS[way];
  const common = { className: "sa-icon-button sa-small", "aria-label": label, title: label, "data-way": way };

  function note({ currentTarget: link }: MouseEvent<HTMLAnchorElement>) {
    // The link names the site's page, and the panel has the chat at a path of its own.
    stepped.to = location.pathname.replace(LAST_SEGMENT, () => LAST_SEGMENT.exec(link.pathname)?.[0] ?? "");
    taken = { way, hash: link.hash };
  }

  return href ? (
    <Link to={href} onClick={note} {...common}>
      <Icon size={14} />
    </Link>
  ) : (
    <button type="button" aria-disabled {...common}>
      <Icon size={14} />
    </button>
  );
}

interface Props {
  versions: { place: number; count: number; previous_href: string; next_href: string };
  className?: string;
}

export function VersionSwitcher({ versions, className }: Props) {
  const { place, count, previous_href: previous, next_href: next } = versions;
  const root = useRef<HTMLFieldSetElement>(null);

  useEffect(() => {
    if (!taken || stepped.to !== location.pathname || !(previous || next).endsWith(taken.hash)) return;
    const control = root.current?.querySelector<HTMLElement>(`[data-way=${taken.way}]`);
    // The list hides a row until it has measured it, and what is hidden takes no focus.
    let frame = requestAnimationFrame(function focus() {
      if (stepped.to !== location.pathname) return;
      control?.focus({ preventScroll: true });
      if (document.activeElement === control) taken = undefined;
      else frame = requestAnimationFrame(focus);
    });
    return () => cancelAnimationFrame(frame);
  }, [previous, next]);

  return (
    <fieldset ref={root} className={className} aria-label={`Version ${place} of ${count}`}>
      <Step way="previous" href={previous} />
      <span>
        Version {place} / {count}
      </span>
      <Step way="next" href={next} />
    </fieldset>
  );
}
