import { type ReactNode, type SyntheticEvent, useEffect, useId, useRef, useState } from "react";
import { Field, type FieldProps, Members, Problems } from "./schema_fields";
import { type Entry, readEntry, rootOf } from "./schema_values";
import { byteLength } from "./transfer";

/** Reflex drops the connection over an event of a megabyte. */
const MAX_KIB = 512;

/** What was entered, by `draft`, for as long as the page lives. */
const drafts = new Map<string, Entry>();

interface Props {
  schema: unknown;
  draft?: string;
  problems?: string[];
  disabled?: boolean;
  autoFocus?: boolean;
  className?: string;
  children?: ReactNode;
  onValues?: (values: unknown) => void;
}

export function SchemaForm(props: Props) {
  const own = useId();
  const draft = props.draft ?? own;
  return <Form key={draft} {...props} draft={draft} />;
}

function Form(props: Props & { draft: string }) {
  const { schema, draft, problems = [], disabled, autoFocus, children, onValues, ...element } = props;
  const form = useRef<HTMLFormElement>(null);
  const [entry, setEntry] = useState(drafts.get(draft));
  const [attempts, setAttempts] = useState(0);
  const [edited, setEdited] = useState<string[]>([]);
  const [tooLarge, setTooLarge] = useState(false);
  const root = rootOf(schema);

  const found = new Map<string, string>();
  const values = readEntry(root, entry, found);
  const valid = ![...found.values()].some(Boolean);
  // A person hears of a problem once they have tried to submit, and not in a field they are still changing.
  const shown = new Map(attempts ? found : []);
  const elsewhere = tooLarge ? [`These values are over the limit of ${MAX_KIB} KiB.`] : [];
  for (const problem of problems) {
    const [, path = "", message = problem] = /^(\$.*?): (.*)$/s.exec(problem) ?? [];
    if (found.has(path) && path !== root.path) shown.set(path, message);
    else elsewhere.push(path === root.path ? message : problem);
  }
  for (const path of edited) shown.delete(path);

  useEffect(() => {
    if (autoFocus) form.current?.querySelector<HTMLElement>("textarea, select, input, button")?.focus();
  }, [autoFocus]);

  const reported = problems.join();
  useEffect(() => {
    if (!attempts && !reported) return;
    const notes = [...(form.current?.querySelectorAll(".sa-hint > [role=alert]") ?? [])];
    for (const fold of form.current?.querySelectorAll("details") ?? []) {
      fold.open ||= notes.some((note) => fold.contains(note));
    }
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    notes[0]?.scrollIntoView({ block: "nearest" });
  }, [attempts, reported]);

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (disabled) return;
    const fits = byteLength(JSON.stringify(values) ?? "") <= MAX_KIB * 1024;
    setAttempts(attempts + 1);
    setEdited([]);
    setTooLarge(!fits);
    if (valid && fits) onValues?.(values);
  }

  const field: FieldProps = {
    spec: root,
    entry,
    onChange(changed, path) {
      drafts.set(draft, changed);
      setEntry(changed);
      if (!edited.includes(path)) setEdited([...edited, path]);
    },
  };

  return (
    <form {...element} ref={form} noValidate autoComplete="off" onSubmit={submit}>
      <Problems value={shown}>
        <div className="sa-schema-fields">
          {root.kind === "group" ? <Members {...field} /> : <Field {...field} />}
        </div>
      </Problems>
      {elsewhere.length > 0 && (
        <div className="sa-problem" role="alert">
          {elsewhere.join("\n")}
        </div>
      )}
      {children}
    </form>
  );
}
