/** One field of a generated form, with any fields inside it. */
import Plus from "lucide-react/dist/esm/icons/plus.mjs";
import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { type ChangeEvent, createContext, type KeyboardEvent, type ReactNode, use, useId } from "react";
import { submitOnEnter } from "./keys";
import {
  asText,
  choicesOf,
  type Entry,
  entriesIn,
  itemOf,
  membersIn,
  membersOf,
  type Spec,
  shownIn,
} from "./schema_values";

/** By path. */
export const Problems = createContext(new Map<string, string>());

export interface FieldProps {
  spec: Spec;
  entry: Entry;
  onChange(entry: Entry, path: string): void;
}

const CODE_NAMES = /^(code|source|script|sql)$/i;
const PROSE_NAMES = /^(content|text|body|prompt|brief|markdown|message)$/i;

function labelOf({ schema, name }: Spec) {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/[_-]+/g, " ");
  return asText(schema.title) || words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
}

function Label({ spec }: { spec: Spec }) {
  const marked = spec.required && spec.kind !== "boolean" && !spec.path.endsWith("]");
  return <span className={marked ? "sa-schema-required" : undefined}>{labelOf(spec)}</span>;
}

function Notes({ spec, id }: { spec: Spec; id?: string }) {
  const problem = use(Problems).get(spec.path);
  const description = asText(spec.schema.description);
  if (!problem && !description) return null;
  return (
    <div id={id} className="sa-hint">
      {problem && <strong role="alert">{problem}</strong>}
      {description}
    </div>
  );
}

export function Members({ spec, entry, onChange }: FieldProps) {
  const entries = membersIn(shownIn(spec, entry));
  return membersOf(spec).map((member) => (
    <Field
      key={member.name}
      spec={member}
      entry={entries.get(member.name)}
      onChange={(changed, path) => onChange(new Map(entries).set(member.name, changed), path)}
    />
  ));
}

function Group(props: FieldProps) {
  const { spec } = props;
  return (
    <details className="sa-schema-group" open={spec.required}>
      <summary>
        <Label spec={spec} />
      </summary>
      <fieldset aria-label={labelOf(spec)} className="sa-schema-fields">
        <Notes spec={spec} />
        <Members {...props} />
      </fieldset>
    </details>
  );
}

function List({ spec, entry, onChange }: FieldProps) {
  const entries = entriesIn(shownIn(spec, entry));
  const set = (changed: Entry[], path = spec.path) => onChange(changed, path);
  return (
    <fieldset className="sa-schema-list">
      <legend>
        <Label spec={spec} />
      </legend>
      {entries.map((each, index) => {
        const item = itemOf(spec, index);
        return (
          <div key={index} className="sa-schema-item">
            <Field
              spec={item}
              entry={each}
              onChange={(changed, path) => set(entries.with(index, changed), path)}
            />
            <button
              type="button"
              aria-label={`Remove ${labelOf(item)}`}
              onClick={() => set(entries.toSpliced(index, 1))}
            >
              <Cross size={14} />
            </button>
          </div>
        );
      })}
      <button
        type="button"
        className="sa-text-button"
        aria-label={`Add to ${labelOf(spec)}`}
        onClick={() => set([...entries, undefined])}
      >
        <Plus size={14} /> Add
      </button>
      <Notes spec={spec} />
    </fieldset>
  );
}

function Single({ spec, entry, onChange }: FieldProps) {
  const id = useId();
  const { kind, schema, name, path } = spec;
  const shown = shownIn(spec, entry);
  const code = kind === "json" || CODE_NAMES.test(name) || "contentMediaType" in schema;
  const long = kind !== "number" && (code || PROSE_NAMES.test(name) || schema.format === "textarea");
  const described = {
    id,
    "aria-invalid": Boolean(use(Problems).get(path)),
    "aria-describedby": `${id}-notes`,
  };
  const written = {
    ...described,
    "aria-required": spec.required,
    className: "sa-control",
    value: asText(shown),
    onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value, path),
  };

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (!long || event.ctrlKey || event.metaKey) submitOnEnter(event);
  }

  let control: ReactNode;
  if (kind === "boolean") {
    const toggle = (event: ChangeEvent<HTMLInputElement>) => onChange(event.target.checked, path);
    control = <input {...described} type="checkbox" checked={shown === true} onChange={toggle} />;
  } else if (kind === "choice") {
    control = (
      <div className="sa-select">
        <select {...written}>
          <option value="">{spec.required ? "Choose…" : "Not set"}</option>
          {choicesOf(schema).map((choice, index) => (
            <option key={index} value={JSON.stringify(choice)}>
              {asText(choice) || JSON.stringify(choice)}
            </option>
          ))}
        </select>
      </div>
    );
  } else {
    // An input would drop the line breaks of pasted text, and a number input whatever it cannot read.
    control = (
      <textarea
        {...written}
        rows={long ? 4 : 1}
        dir={code ? "ltr" : "auto"}
        spellCheck={long && !code}
        autoCapitalize="off"
        inputMode={kind === "number" && Number(schema.minimum) >= 0 ? "decimal" : undefined}
        placeholder={kind === "json" ? "JSON" : undefined}
        data-code={code}
        onKeyDown={onKeyDown}
      />
    );
  }

  return (
    <div className="sa-schema-field" data-kind={kind}>
      <label htmlFor={id}>
        <Label spec={spec} />
      </label>
      {control}
      <Notes spec={spec} id={`${id}-notes`} />
    </div>
  );
}

export function Field(props: FieldProps) {
  const { kind } = props.spec;
  return kind === "group" ? (
    <Group {...props} />
  ) : kind === "list" ? (
    <List {...props} />
  ) : (
    <Single {...props} />
  );
}
