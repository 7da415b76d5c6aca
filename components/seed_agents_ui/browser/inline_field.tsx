import { type ComponentProps, type KeyboardEvent, useEffect, useRef } from "react";
import { useAfterPause } from "./after_pause";
import { onConnectionLost } from "./connection";
import { belongsToInputMethod } from "./keys";

interface Props extends ComponentProps<"input"> {
  text: string;
  onCommit?: (text: string) => void;
}

export function InlineField({ text, onCommit, ...props }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const edited = useRef(false);
  /** What this edit has committed so far, and the text that it replaced. */
  const committed = useRef<{ text: string; over: string }>(undefined);
  const pause = useAfterPause();
  /** The last commit, until a new text comes. */
  const unanswered = useRef<() => void>(undefined);

  useEffect(() => onConnectionLost(() => unanswered.current?.()), []);
  useEffect(() => {
    unanswered.current = undefined;
    if (field.current && !edited.current) field.current.value = text;
  }, [text]);

  const undone = () => (committed.current ? committed.current.over || committed.current.text : text);

  function commit(typed: string) {
    if (!typed || typed === (committed.current?.text ?? text).trim()) return;
    committed.current = { text: typed, over: committed.current?.over ?? text };
    unanswered.current = () => onCommit?.(typed);
    unanswered.current();
  }

  function edit({ value }: HTMLInputElement, isComposing: boolean) {
    edited.current = true;
    if (isComposing) pause.cancel();
    else pause.schedule(() => commit(value.trim()));
  }

  function finish(input: HTMLInputElement) {
    pause.cancel();
    input.value = input.value.trim() || undone();
    commit(input.value.trim());
    edited.current = false;
    committed.current = undefined;
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (belongsToInputMethod(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") event.currentTarget.value = undone();
    event.currentTarget.blur();
  }

  return (
    <input
      {...props}
      ref={field}
      dir="auto"
      autoComplete="off"
      enterKeyHint="done"
      onInput={(event) => edit(event.currentTarget, event.nativeEvent.isComposing)}
      onCompositionEnd={(event) => edit(event.currentTarget, false)}
      onBlur={(event) => finish(event.currentTarget)}
      onKeyDown={onKeyDown}
    />
  );
}
