/**
 * A markdown field. It is a textarea until the editor has loaded, which then takes over its text, selection
 * and focus.
 */
import {
  type ClipboardEvent,
  type DragEvent,
  type KeyboardEvent,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { createPortal, flushSync } from "react-dom";
import type { TextEditor } from "./editor_core";
import type { Slot } from "./editor_references";
import { belongsToInputMethod } from "./keys";
import { lazyModule } from "./lazy";
import { Reference } from "./seed_reference";
import { type Completions, type SlashCommand, useSlashMenu } from "./slash_menu";
import { byteLength, holdsFiles, textIn } from "./transfer";

const useCore = lazyModule(() => import("./editor_core"));

export interface FieldHandle {
  focus(options?: { atEnd: boolean }): void;
}

export interface MarkdownFieldProps {
  /** The editor starts afresh whenever this is not the text that it last reported. */
  value: string;
  onChange(text: string): void;
  label: string;
  placeholder?: string;
  name?: string;
  disabled?: boolean;
  readOnly?: boolean;
  /** A paste that would take the text past this is refused, and passed to `onTooLong`. */
  maxBytes: number;
  onTooLong(pasted: string): void;
  /** Makes Enter submit, except where it continues a list, code or a table. */
  onSubmit?: () => void;
  /** Listed in the slash menu after the blocks. */
  commands?: SlashCommand[];
  completions?: Completions[];
  /** Shown on each embed, which can then also be replaced with a copy of its text. */
  embedNote?: string;
  ref?: Ref<FieldHandle>;
}

/** What `takesEnter` says of a document, for the moments before there is one. */
const inListOrCode = (before: string) =>
  /^\s*([-*+]|\d+[.)]) /.test(before.slice(before.lastIndexOf("\n") + 1)) ||
  (before.match(/^```/gm)?.length ?? 0) % 2 === 1;

export function MarkdownField(props: MarkdownFieldProps) {
  const { value, label, placeholder, disabled, readOnly = false, onSubmit } = props;
  const plain = useRef<HTMLTextAreaElement>(null);
  const root = useRef<HTMLDivElement>(null);
  /** The textarea has had the focus, so its caret is the person's even if they are elsewhere now. */
  const hasCaret = useRef(false);
  const [touched, setTouched] = useState(false);
  const [composing, setComposing] = useState(false);
  const [created, setCreated] = useState<TextEditor>();
  const [editor, setEditor] = useState<TextEditor>();
  const [slots, setSlots] = useState<Slot[]>([]);
  const core = useCore(!disabled && (touched || value !== ""));
  const { menu, setSlash, onKey } = useSlashMenu(
    props.commands ?? [],
    props.completions ?? [],
    editor?.element,
  );

  const changed = useEffectEvent((text: string) => props.onChange(text));
  const keyed = useEffectEvent(onKey);
  const submitted = useEffectEvent(() => onSubmit?.());
  const submits = Boolean(onSubmit);

  useEffect(() => {
    if (!core || !root.current || disabled) return;
    const creating = core.createEditor(root.current, {
      onChange: (text) => changed(text),
      // The very next key may be meant for the menu.
      onSlash: (slash) => queueMicrotask(() => flushSync(() => setSlash(slash))),
      onSlots: setSlots,
      onKey: (event) => keyed(event),
      onSubmit: submits ? () => submitted() : undefined,
    });
    creating.then(setCreated);
    return () => void creating.then((each) => each.destroy());
  }, [core, disabled, submits, setSlash]);

  useEffect(() => {
    if (!created || composing || created === editor) return;
    // In one task, so that no key falls between the two fields.
    const timer = setTimeout(() => {
      const field = plain.current;
      if (!field) return;
      const { value, selectionStart, selectionEnd } = field;
      const focused = document.activeElement === field;
      if (focused || hasCaret.current) created.show(value, selectionStart, selectionEnd);
      else created.show(value);
      flushSync(() => setEditor(created));
      if (focused) created.focus();
    });
    return () => clearTimeout(timer);
  }, [created, composing, editor]);

  useLayoutEffect(() => {
    if (!editor) return;
    if (editor.text() !== value) editor.show(value);
    editor.setReadOnly(readOnly);
    editor.element.ariaLabel = label;
    editor.element.ariaPlaceholder = placeholder ?? null;
    editor.element.setAttribute("placeholder", placeholder ?? "");
    editor.element.enterKeyHint = submits ? "send" : "enter";
  });

  useImperativeHandle(props.ref, () => ({
    focus(options) {
      if (options?.atEnd) plain.current?.setSelectionRange(value.length, null);
      (editor ?? plain.current)?.focus();
    },
  }));

  function bringIn(event: ClipboardEvent | DragEvent, data: DataTransfer) {
    if (readOnly || holdsFiles(data)) return event.preventDefault();
    const text = textIn(data);
    const { selectionStart, selectionEnd } = plain.current ?? {};
    const replaced = editor ? editor.selectedText() : value.slice(selectionStart, selectionEnd);
    const fits = byteLength(value) - byteLength(replaced) + byteLength(text) <= props.maxBytes;
    if (fits && !editor) return;
    event.preventDefault();
    if (!fits) props.onTooLong(text);
    else if (text) editor?.insert(text);
  }

  function onPlainKey(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (!onSubmit || event.key !== "Enter" || event.shiftKey || belongsToInputMethod(event)) return;
    const forced = event.ctrlKey || event.metaKey;
    if (!forced && inListOrCode(value.slice(0, event.currentTarget.selectionStart))) return;
    event.preventDefault();
    onSubmit();
  }

  return (
    // The editor leaves alone an event whose default was prevented on the way down.
    <div
      className="sa-editor"
      data-blank={!value}
      onPointerDown={() => setTouched(true)}
      onPasteCapture={(event) => bringIn(event, event.clipboardData)}
      onDropCapture={(event) => {
        if (editor?.aim(event.clientX, event.clientY) !== false) bringIn(event, event.dataTransfer);
      }}
    >
      {editor ? (
        <input type="hidden" name={props.name} value={value} />
      ) : (
        <textarea
          ref={plain}
          name={props.name}
          rows={1}
          dir="auto"
          aria-label={label}
          enterKeyHint={submits ? "send" : "enter"}
          placeholder={placeholder}
          disabled={disabled}
          readOnly={readOnly}
          value={value}
          onChange={(event) => props.onChange(event.target.value)}
          onFocus={() => (hasCaret.current = true)}
          onKeyDown={onPlainKey}
          onCompositionStart={() => flushSync(() => setComposing(true))}
          onCompositionEnd={() => setComposing(false)}
        />
      )}
      <div ref={root} hidden={!editor} />
      {slots.map(({ key, element, replaceWith, ...reference }) =>
        createPortal(
          <Reference
            {...reference}
            note={props.embedNote}
            onReplace={props.embedNote && !readOnly ? replaceWith : undefined}
          />,
          element,
          key,
        ),
      )}
      {menu}
    </div>
  );
}
