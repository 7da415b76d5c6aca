import { Children, type ComponentProps, useState } from "react";
import { useAsking } from "./asking";

interface Props extends ComponentProps<"details"> {
  /** The content has yet to be fetched. */
  pending?: boolean;
  onNeed?: () => void;
}

/** A `<details>` whose first child is its summary. The others exist only while it is open. */
export function Fold({ pending, onNeed, children, ...props }: Props) {
  const [open, setOpen] = useState(false);
  const [summary, ...content] = Children.toArray(children);
  useAsking(open && pending, () => onNeed?.());

  return (
    <details {...props} onToggle={(event) => setOpen(event.currentTarget.open)}>
      {summary}
      {open && content}
    </details>
  );
}
