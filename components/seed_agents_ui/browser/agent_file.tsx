import { type ReactNode, useRef, useState } from "react";
import { Link, useNavigate } from "react-router";
import { Attempt, ask } from "./requests";

interface Entry {
  name: string;
  about: string;
  text: string;
}

interface Preview {
  name: string;
  groups: { title: string; entries: Entry[] }[];
  notes: string[];
}

interface Imported {
  href: string;
  refused: string[];
}

const queryOf = (fields: FormData, more: Record<string, string>) =>
  new URLSearchParams({ ...(Object.fromEntries(fields) as Record<string, string>), ...more });

type ExportProps = Record<"url" | "server" | "agent", string> & { children: ReactNode };

/** Fetched, since a link could not say why the export was refused. */
export function ExportForm({ url, server, agent, children }: ExportProps) {
  async function run(fields: FormData) {
    const response = await ask(`${url}?${queryOf(fields, { server, agent })}`);
    const name = response.headers.get("content-disposition")?.split("''")[1] ?? "";
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return (
    <Attempt className="sa-agent-file" run={run}>
      {children}
    </Attempt>
  );
}

function Row({ name, about, text }: Entry) {
  const line = (
    <>
      <bdi>{name}</bdi>
      <small>{about}</small>
    </>
  );
  if (!text) return <div>{line}</div>;
  return (
    <details>
      <summary>{line}</summary>
      <pre>{text}</pre>
    </details>
  );
}

function Notes({ title, notes }: { title: string; notes: string[] }) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {notes.map((note, place) => (
          <li key={place}>{note}</li>
        ))}
      </ul>
    </section>
  );
}

function Contents({ groups, notes }: Preview) {
  return (
    <>
      {groups.map(({ title, entries }) => (
        <section key={title} aria-label={title}>
          <h3>{title}</h3>
          <div className="sa-agent-file-list">
            {entries.map((entry, place) => (
              <Row key={place} {...entry} />
            ))}
          </div>
        </section>
      ))}
      <Notes title="Not carried over" notes={notes} />
    </>
  );
}

interface ImportProps {
  previewUrl: string;
  importUrl: string;
  server: string;
  provider: string;
  mostBytes: number;
  tooLarge: string;
  children: ReactNode;
}

export function ImportForm(props: ImportProps) {
  const [chosen, setChosen] = useState<{ body: ArrayBuffer; preview: Preview }>();
  const [status, setStatus] = useState({ reading: false, problem: "" });
  const [imported, setImported] = useState<Imported>();
  const latest = useRef<File>(undefined);
  const navigate = useNavigate();

  async function choose(file?: File) {
    latest.current = file;
    setChosen(undefined);
    setStatus({ reading: Boolean(file), problem: "" });
    if (!file) return;
    let problem = "";
    try {
      if (file.size > props.mostBytes) throw new Error(props.tooLarge);
      // Read once, so that what is imported is what was shown.
      const body = await file.arrayBuffer();
      const preview = await (await ask(props.previewUrl, { method: "POST", body })).json();
      if (latest.current === file) setChosen({ body, preview });
    } catch (failure) {
      problem = (failure as Error).message;
    }
    if (latest.current === file) setStatus({ reading: false, problem });
  }

  async function run(fields: FormData) {
    const query = queryOf(fields, { server: props.server, provider: props.provider });
    const response = await ask(`${props.importUrl}?${query}`, { method: "POST", body: chosen?.body });
    const outcome: Imported = await response.json();
    if (outcome.refused.length) setImported(outcome);
    else navigate(outcome.href, { replace: true });
  }

  if (imported) {
    return (
      <div className="sa-agent-file" role="status">
        <Notes title="Imported, except for these" notes={imported.refused} />
        <Link to={imported.href} className="sa-account-button">
          Open the agent
        </Link>
      </div>
    );
  }
  return (
    <Attempt className="sa-agent-file" run={run}>
      <input
        type="file"
        aria-label="The agent’s file"
        className="sa-control"
        onChange={(event) => choose(event.currentTarget.files?.[0])}
      />
      {status.reading && <p role="status">Reading the file…</p>}
      {status.problem && (
        <p role="alert" className="sa-account-error">
          {status.problem}
        </p>
      )}
      {chosen && (
        <>
          <Contents {...chosen.preview} />
          <div className="sa-field">
            <label>
              <span>Name</span>
              <input
                name="name"
                className="sa-control"
                defaultValue={chosen.preview.name}
                dir="auto"
                required
              />
            </label>
          </div>
          {props.children}
          <button type="submit" className="sa-account-button" disabled={!props.provider}>
            Import agent
          </button>
        </>
      )}
    </Attempt>
  );
}
