import type { KeyboardEvent as ReactKeyboardEvent } from "react";

/** Safari ends a composition before the key that ended it arrives; only its code, 229, gives it away. */
export const belongsToInputMethod = (event: ReactKeyboardEvent | KeyboardEvent) =>
  ("nativeEvent" in event ? event.nativeEvent : event).isComposing || event.keyCode === 229;

/** For a textarea, in which Enter would start a new line. */
export function submitOnEnter(event: ReactKeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || belongsToInputMethod(event)) return;
  event.preventDefault();
  if (!event.repeat) event.currentTarget.form?.requestSubmit();
}

export const isApple = /Mac|iP/.test(globalThis.navigator?.platform);

/** The chat that a shortcut stepped to. Its composer leaves the focus alone, or it would take the next step as text. */
export const stepped = { to: "" };

/** Escape also cancels an input method's candidate, and that must not close a dialog. */
export function keepOpenWhileComposing(event: ReactKeyboardEvent | KeyboardEvent) {
  if (event.key === "Escape" && belongsToInputMethod(event)) event.preventDefault();
}

/** There, focusing a field raises a keyboard, which would cover what the person came to read. */
export const isTouchScreen = () => matchMedia("(pointer: coarse)").matches;
