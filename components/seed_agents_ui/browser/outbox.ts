/** A conversation's draft, and its messages that are not yet known to be stored. Both outlive the page. */
import { useMemo } from "react";
import { read, useStored, write } from "./stored";

export interface Outgoing {
  id: string;
  text: string;
  sent_at: number;
}

export interface Unconfirmed extends Outgoing {
  error?: string;
  /** Its text is back in the field. */
  returned?: boolean;
}

const draftKey = (conversation: string) => `sa-draft:${conversation}`;
const outboxKey = (conversation: string) => `sa-outbox:${conversation}`;
const parse = (json: string): Unconfirmed[] => (json ? JSON.parse(json) : []);

export const useDraft = (conversation: string) => useStored(draftKey(conversation));
export const setDraft = (conversation: string, text: string) => write(draftKey(conversation), text);

export function useOutbox(conversation: string) {
  const json = useStored(outboxKey(conversation));
  return useMemo(() => parse(json), [json]);
}

function update(conversation: string, change: (outbox: Unconfirmed[]) => Unconfirmed[]) {
  const before = read(outboxKey(conversation));
  const outbox = change(parse(before));
  const after = outbox.length ? JSON.stringify(outbox) : "";
  if (after !== before) write(outboxKey(conversation), after);
}

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Text that came back and is sent again unchanged keeps its id, by which the server knows a repeat. */
export function post(conversation: string, text: string): Outgoing {
  const earlier = parse(read(outboxKey(conversation))).find((each) => each.returned && each.text === text);
  const message = { id: earlier?.id ?? newId(), text, sent_at: Date.now() };
  update(conversation, (outbox) => [...outbox.filter((each) => !each.returned), message]);
  setDraft(conversation, "");
  return message;
}

export function confirm(conversation: string, ids: ReadonlySet<string>) {
  update(conversation, (outbox) => {
    const late = outbox.find((each) => each.returned && ids.has(each.id));
    if (late?.text === read(draftKey(conversation))) setDraft(conversation, "");
    return outbox.filter((each) => !ids.has(each.id));
  });
}

/** Applies to one attempt only, so that an old failure cannot hit a resend. */
export function fail(conversation: string, attempt: Omit<Outgoing, "text">, error: string) {
  update(conversation, (outbox) =>
    outbox.map((each) =>
      each.id === attempt.id && each.sent_at === attempt.sent_at ? { ...each, error } : each,
    ),
  );
}

/** Fills an empty field with the first failed message, and drops one that the person has erased. */
export function returnFailed(conversation: string) {
  if (read(draftKey(conversation))) return;
  update(conversation, (outbox) => {
    const kept = outbox.filter((each) => !each.returned);
    const failed = kept.find((each) => each.error);
    if (failed) setDraft(conversation, failed.text);
    return kept.map((each) => (each === failed ? { ...each, returned: true } : each));
  });
}
