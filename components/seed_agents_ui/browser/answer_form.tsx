/** The form that answers a run's wait. */
import { type FormEvent, type MouseEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useStored, write } from "./stored";

interface AnswerProps {
  name: string;
  signal: string;
  asksSignal: boolean;
  onAnswer?: (signal: string, payload: string) => void;
  children: ReactNode;
}

function jsonProblem(text: string) {
  try {
    if (text.trim()) JSON.parse(text.trim());
  } catch (error) {
    return `The payload is not JSON. Text needs double quotes, as in "yes". ${(error as Error).message}`;
  }
  return "";
}

/** The second half of a double click could answer the script's next question. */
const ignoreSecondClick = (event: MouseEvent) => event.detail > 1 && event.preventDefault();

export function AnswerForm({ name, signal, asksSignal, onAnswer, children }: AnswerProps) {
  const [payloadKey, signalKey] = [`sa-run:${name}:payload`, `sa-run:${name}:signal`];
  const [payload, typedSignal] = [useStored(payloadKey), useStored(signalKey)];
  const [opened, setOpened] = useState(false);
  const [problem, setProblem] = useState("");
  const editing = opened || payload !== "";
  const sent = useRef(false);

  // The draft outlives a refused answer. It goes when the wait does.
  useEffect(
    () => () => {
      if (sent.current) for (const key of [payloadKey, signalKey]) write(key, "");
    },
    [payloadKey, signalKey],
  );

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const named = String(new FormData(event.currentTarget).get("signal") ?? signal).trim();
    const found = named ? jsonProblem(payload) : "Enter the name of the signal that the run waits for.";
    setProblem(found);
    sent.current = !found;
    if (!found) onAnswer?.(named, payload.trim());
  }

  function togglePayload() {
    write(payloadKey, "");
    setOpened(!editing);
    setProblem("");
  }

  return (
    <form className="sa-run-answer" onSubmit={submit} onChange={() => (sent.current = false)}>
      {children}
      <div className="sa-run-wait-actions">
        {asksSignal && (
          <label>
            Signal
            <input
              key={signal}
              name="signal"
              aria-label="Signal name"
              placeholder="name"
              autoComplete="off"
              spellCheck={false}
              defaultValue={typedSignal || signal}
              onChange={(event) => write(signalKey, event.target.value)}
            />
          </label>
        )}
        <button type="button" className="sa-run-button" aria-expanded={editing} onClick={togglePayload}>
          {editing ? "Remove payload" : "Add payload"}
        </button>
        <button type="submit" className="sa-run-button" onClick={ignoreSecondClick}>
          Answer
        </button>
      </div>
      {editing && (
        <textarea
          aria-label="Payload (JSON)"
          placeholder={'JSON, such as {"approved": true}'}
          rows={2}
          spellCheck={false}
          // biome-ignore lint/a11y/noAutofocus: only when the person has just asked for the field
          autoFocus={opened}
          value={payload}
          onChange={(event) => {
            write(payloadKey, event.target.value);
            setOpened(true);
            setProblem("");
          }}
        />
      )}
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
}
