import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useAfterPause } from "./after_pause";
import { onConnectionLost } from "./connection";
import { MarkdownField, type MarkdownFieldProps } from "./markdown_field";
import { read, write } from "./stored";

interface FormFieldProps
  extends Pick<MarkdownFieldProps, "label" | "placeholder" | "name" | "maxBytes" | "readOnly" | "embedNote"> {
  onChange?: (text: string) => void;
  defaultValue?: string;
  draftKey?: string;
  className?: string;
}

/** Holds its own text, as an uncontrolled field of a form does. */
export function BlockEditor({ defaultValue = "", draftKey, className, onChange, ...field }: FormFieldProps) {
  const [edited, setEdited] = useState<string>();
  const [refusedAt, setRefusedAt] = useState<string>();
  const root = useRef<HTMLDivElement>(null);
  const storageKey = draftKey && `sa-form:${draftKey}:${field.name}`;
  const value = edited ?? ((storageKey && read(storageKey)) || defaultValue);
  const pause = useAfterPause();

  function edit(text: string) {
    setEdited(text);
    if (storageKey) write(storageKey, text);
    pause.schedule(() => onChange?.(text));
  }

  // Whoever keeps the text makes it the default. Until then, the last report may have been lost.
  const reportAgain = useEffectEvent(() => {
    if (edited === undefined || edited === defaultValue) return;
    pause.cancel();
    onChange?.(edited);
  });
  useEffect(() => onConnectionLost(() => reportAgain()), []);

  // How a script around it sets its text, as it would set an input's `value`.
  useEffect(() => {
    const element = root.current;
    const fill = (event: Event) => setEdited((event as CustomEvent<string>).detail);
    element?.addEventListener("sa-fill", fill);
    return () => element?.removeEventListener("sa-fill", fill);
  }, []);

  useEffect(() => {
    const form = root.current?.closest("form");
    if (!storageKey) return;
    // The text stays in the field, in case the form is refused.
    function dropDraft() {
      setEdited(value);
      write(storageKey as string, "");
    }
    form?.addEventListener("submit", dropDraft);
    return () => form?.removeEventListener("submit", dropDraft);
  }, [storageKey, value]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the field inside lose the focus
    <div ref={root} className={className} onBlur={pause.flush}>
      <MarkdownField {...field} value={value} onChange={edit} onTooLong={() => setRefusedAt(value)} />
      {refusedAt === value && (
        <div className="sa-editor-refusal" role="alert">
          That is too long to paste. This text can hold {field.maxBytes / 1024} KiB.
        </div>
      )}
    </div>
  );
}
