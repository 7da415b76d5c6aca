import { type ComponentProps, useEffect, useRef } from "react";

const FIELDS = "textarea:not([hidden]), [contenteditable=true]";

/** The card itself while it is pinned, and after that the field that it was pinned above. */
function heir(slot: HTMLElement, card: Element | null) {
  if (card?.isConnected) return card as HTMLElement;
  return [...document.querySelectorAll<HTMLElement>(FIELDS)].find(
    (field) => slot.compareDocumentPosition(field) === Node.DOCUMENT_POSITION_FOLLOWING,
  );
}

/** Cards and their buttons leave by themselves. The keyboard's place must not leave with them. */
export function PinnedSlot(props: ComponentProps<"div">) {
  const element = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const slot = element.current;
    if (!slot) return;
    let held: { control: Element; card: Element | null } | undefined;
    const mounted = new AbortController();
    const options = { signal: mounted.signal, capture: true };
    document.addEventListener("pointerdown", () => (held = undefined), options);
    // After a tap the focus is not visible, and moving it to a field would raise a phone's keyboard.
    function note() {
      const control = slot?.querySelector(":focus-visible");
      held = control ? { control, card: control.closest(".sa-run") } : undefined;
    }
    for (const type of ["focusin", "keyup"]) document.addEventListener(type, note, options);
    const changes = new MutationObserver(() => {
      if (!held || held.control.isConnected) return;
      const { card } = held;
      held = undefined;
      if (document.activeElement === document.body) heir(slot, card)?.focus({ preventScroll: true });
    });
    changes.observe(slot, { childList: true, subtree: true });
    return () => {
      mounted.abort();
      changes.disconnect();
    };
  }, []);

  return <div ref={element} {...props} />;
}
