import { type ComponentProps, useLayoutEffect, useRef } from "react";
import { keepOpenWhileComposing } from "./keys";

/** An item of a menu is gone by the time a dialog that it opened closes. */
function lastingOpener() {
  const menu = document.activeElement?.closest("[role=menu]");
  const trigger = menu && document.getElementById(menu.getAttribute("aria-labelledby") ?? "");
  return trigger ?? (document.activeElement as HTMLElement | null);
}

/** Open for as long as it is rendered. Afterwards the focus and the caret are where they were. */
export function Modal({
  onClose,
  ...props
}: Omit<ComponentProps<"dialog">, "onClose"> & { onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const [shown, opener, selection] = [dialog.current, lastingOpener(), getSelection()];
    const caret = opener?.isContentEditable && selection?.rangeCount && selection.getRangeAt(0).cloneRange();
    shown?.showModal();
    return () => {
      shown?.close();
      const isGone = !opener?.checkVisibility();
      (isGone ? document.querySelector<HTMLElement>(".sa-sidebar-toggle") : opener)?.focus();
      if (!caret) return;
      selection.removeAllRanges();
      selection.addRange(caret);
    };
  }, []);

  return (
    <dialog
      {...props}
      ref={dialog}
      onCancel={onClose}
      onClick={({ target, currentTarget }) => target === currentTarget && onClose()}
      onKeyDown={keepOpenWhileComposing}
    />
  );
}
