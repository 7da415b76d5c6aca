/** The frame of the trigger form. Its fields are uncontrolled, so nothing that is typed is overwritten. */
import { Children, type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { read, write } from "./stored";

type Values = Record<string, string>;

const SCHEDULE = ["schedule", "every", "unit", "days_of_week", "time_of_day", "run_at", "timezone"];
const PAUSE_MS = 150;

/** Filled in the browser, whose list differs from that of whatever prerendered the page. */
function TimeZones({ id }: { id: string }) {
  const [zones, setZones] = useState<string[]>([]);
  useEffect(() => setZones([...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])]), []);
  return (
    <datalist id={id}>
      {zones.map((zone) => (
        <option key={zone} value={zone} />
      ))}
    </datalist>
  );
}

interface Props {
  draft: Values;
  draftKey?: string;
  problem: { text: string; field: string };
  saves?: number;
  /** Suggestions for the field `tool`. */
  tools: string[];
  readOnly?: boolean;
  onSave?(values: Values, changed: string[]): void;
  onSchedule?(values: Values): void;
  className?: string;
  /** The fields, and then the footer. */
  children: ReactNode;
}

/** Unlike FormData, this has unticked boxes and disabled fields. */
function valuesOf(form: HTMLFormElement | null): Values {
  const parts: Record<string, string[]> = {};
  for (const field of form?.querySelectorAll<HTMLInputElement>("[name]") ?? []) {
    const earlier = parts[field.name] ?? [];
    parts[field.name] = field.type === "checkbox" && !field.checked ? earlier : [...earlier, field.value];
  }
  return Object.fromEntries(Object.entries(parts).map(([name, each]) => [name, each.join(",")]));
}

function fill(form: HTMLFormElement, values: Values) {
  for (const field of form.querySelectorAll<HTMLInputElement>("[name]")) {
    const value = values[field.name];
    if (value === undefined) continue;
    if (field.type === "checkbox") field.checked = value.split(",").includes(field.value);
    else if (!field.closest(".sa-block-editor")) field.value = value;
    else field.dispatchEvent(new CustomEvent("sa-fill", { detail: value, bubbles: true }));
  }
}

export function TriggerForm(props: Props) {
  const {
    draft,
    draftKey,
    problem,
    saves = 0,
    tools,
    readOnly,
    onSave,
    onSchedule,
    children,
    ...root
  } = props;
  const form = useRef<HTMLFormElement>(null);
  const atFirst = useRef<Values>({});
  const zones = useId();
  const toolNames = useId();
  const [typedAt, setTypedAt] = useState(saves);
  const [discards, setDiscards] = useState(0);
  const [restoredIn, setRestoredIn] = useState("");
  const started = useRef("");
  const storageKey = draftKey && !readOnly ? `sa-form:${draftKey}` : "";
  const [fields, footer] = Children.toArray(children);

  function changed() {
    const values = valuesOf(form.current);
    return Object.keys(values).filter((name) => values[name] !== atFirst.current[name]);
  }

  // Decided while rendering, when the page still holds what the person last saw.
  const latest = JSON.stringify(draft);
  const [shown, setShown] = useState({ draft: latest, saves });
  const holdsEdits = () => changed().every((name) => valuesOf(form.current)[name] === draft[name]);
  if (saves !== shown.saves || (latest !== shown.draft && holdsEdits())) setShown({ draft: latest, saves });
  const edition = `${discards} ${shown.saves} ${shown.draft}`;

  const keep = useEffectEvent(() => {
    const values = valuesOf(form.current);
    const edits = changed().map((name) => [name, values[name]]);
    if (storageKey) write(storageKey, edits.length ? JSON.stringify(Object.fromEntries(edits)) : "");
  });

  /** The first edition takes up earlier edits. A later one means that they are saved or discarded. */
  const start = useEffectEvent((element: HTMLFormElement) => {
    if (started.current === edition) return;
    const edits = !started.current && storageKey && read(storageKey);
    started.current = edition;
    atFirst.current = valuesOf(element);
    if (!edits) return keep();
    fill(element, JSON.parse(edits));
    setRestoredIn(edition);
  });

  const report = useEffectEvent(() => {
    const values = valuesOf(form.current);
    onSchedule?.(Object.fromEntries(SCHEDULE.map((name) => [name, values[name] ?? ""])));
  });

  useEffect(() => {
    const element = form.current as HTMLFormElement;
    const zone = element.elements.namedItem("timezone") as HTMLInputElement;
    zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
    zone.setAttribute("list", zones);
    element.querySelector("[name=tool]")?.setAttribute("list", toolNames);
    start(element);
    report();

    let timer: ReturnType<typeof setTimeout>;
    function onInput({ target }: Event) {
      keep();
      if (!SCHEDULE.includes((target as HTMLInputElement).name)) return;
      clearTimeout(timer);
      timer = setTimeout(report, PAUSE_MS);
    }
    element.addEventListener("input", onInput);
    // A block editor's text is in a hidden field, which has no events.
    const editors = new MutationObserver(() => keep());
    editors.observe(element, { subtree: true, attributeFilter: ["value"] });
    return () => {
      editors.disconnect();
      clearTimeout(timer);
      element.removeEventListener("input", onInput);
    };
  }, [edition, zones, toolNames]);

  useEffect(() => {
    const field = problem.text && form.current?.querySelector(`[data-field="${CSS.escape(problem.field)}"]`);
    if (!field) return;
    field.closest("details")?.setAttribute("open", "");
    field
      .querySelector<HTMLElement>("input:not([type=hidden]), select, textarea, [contenteditable]")
      ?.focus();
    field.scrollIntoView({ block: "center" });
  }, [problem.text, problem.field]);

  return (
    <form
      {...root}
      ref={form}
      autoComplete="off"
      noValidate
      onInput={() => setTypedAt(saves)}
      onSubmit={(event) => {
        event.preventDefault();
        onSave?.(valuesOf(form.current), changed());
      }}
    >
      {restoredIn === edition && (
        <p role="status" className="sa-trigger-notice">
          Your earlier edits are back, and are not saved yet.
          <button type="button" className="sa-text-button" onClick={() => setDiscards(discards + 1)}>
            Discard them
          </button>
        </p>
      )}
      {latest !== shown.draft && (
        <p role="status" className="sa-trigger-notice">
          This trigger has changed since you began editing. Saving replaces only the parts that you edited.
        </p>
      )}
      <fieldset key={edition} disabled={readOnly}>
        {fields}
      </fieldset>
      {!readOnly && (
        <div className="sa-trigger-end">
          <span role="status">{typedAt !== saves && "Saved"}</span>
          {footer}
        </div>
      )}
      <TimeZones id={zones} />
      <datalist id={toolNames}>
        {tools.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </form>
  );
}
