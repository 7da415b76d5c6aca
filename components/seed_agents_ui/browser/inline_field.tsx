import { type ComponentProps, type KeyboardEvent, useEffect, useRef } from "react";
import { belongsToInputMethod } from "./keys";

interface Props extends ComponentProps<"input"> {
  text: string;
  onCommit?: (text: string) => void;
}

export function InlineField({ text, onCommit, ...props }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const edited = useRef(false);

  useEffect(() => {
    if (field.current && !edited.current) field.current.value = text;
  }, [text]);

  function finish(input: HTMLInputElement) {
    edited.current = false;
    input.value = input.value.trim() || text;
    if (input.value.trim() !== text.trim()) onCommit?.(input.value);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (belongsToInputMethod(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") event.currentTarget.value = text;
    event.currentTarget.blur();
  }

  return (
    <input
      {...props}
      ref={field}
      dir="auto"
      autoComplete="off"
      enterKeyHint="done"
      onInput={() => {
        edited.current = true;
      }}
      onBlur={(event) => finish(event.currentTarget)}
      onKeyDown={onKeyDown}
    />
  );
}
