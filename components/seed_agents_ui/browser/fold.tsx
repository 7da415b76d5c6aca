import { Children, type ComponentProps, useEffect, useEffectEvent, useState } from "react";

interface Props extends ComponentProps<"details"> {
  /** The content has yet to be fetched. */
  pending?: boolean;
  onNeed?: () => void;
}

const ASK_AGAIN_MS = 2000;

/** A `<details>` whose first child is its summary. The others exist only while it is open. */
export function Fold({ pending, onNeed, children, ...props }: Props) {
  const [open, setOpen] = useState(false);
  const [summary, ...content] = Children.toArray(children);
  const ask = useEffectEvent(() => onNeed?.());

  useEffect(() => {
    if (!open || !pending) return;
    ask();
    const timer = setInterval(() => ask(), ASK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [open, pending]);

  return (
    <details {...props} onToggle={(event) => setOpen(event.currentTarget.open)}>
      {summary}
      {open && content}
    </details>
  );
}
