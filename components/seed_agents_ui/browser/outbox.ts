/** A conversation's draft, and its messages that are not yet known to be stored. Both outlive the page. */
import { useMemo } from "react";
import { type Attached, type DraftFile, filesOf, newId, removeFiles, setFiles } from "./attachments";
import { onConnectionLost } from "./connection";
import { read, useStored, write } from "./stored";

export interface Outgoing {
  id: string;
  text: string;
  sent_at: number;
  attachments: Attached[];
  not_before?: number;
}

export interface Unconfirmed extends Omit<Outgoing, "attachments"> {
  files?: DraftFile[];
  error?: string;
  /** It is back in the field. */
  returned?: boolean;
}

export const UNCONFIRMED = "The server did not confirm it. Check your connection, then send it again.";

interface Attempt {
  conversation: string;
  message: Outgoing;
  send(message: Outgoing): void;
  /** The connection that carried it has ended. */
  lost?: boolean;
}

/** This page's own, by message id. Another page's may be meant for an agent that this one does not know. */
const attempts = new Map<string, Attempt>();
const lastShown = new Map<string, number>();

onConnectionLost(() => {
  for (const attempt of attempts.values()) {
    attempt.lost = true;
    attempt.message.not_before ??= lastShown.get(attempt.conversation) ?? 0;
  }
});

const draftKey = (conversation: string) => `sa-draft:${conversation}`;
const outboxKey = (conversation: string) => `sa-outbox:${conversation}`;
const parse = (json: string): Unconfirmed[] => (json ? JSON.parse(json) : []);

export const useDraft = (conversation: string) => useStored(draftKey(conversation));
export const draftOf = (conversation: string) => read(draftKey(conversation));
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

const attachmentsOf = (files: DraftFile[] = []) => files.flatMap((file) => file.uploaded?.as ?? []);
const contentOf = (text: string, files?: DraftFile[]) => JSON.stringify([text, attachmentsOf(files)]);

/**
 * Takes `text` and the draft's files, which must be uploaded. A message that came back and is sent again
 * unchanged keeps its id, by which the server knows a repeat.
 */
export function post(conversation: string, text: string, send: Attempt["send"]) {
  const files = filesOf(conversation);
  const earlier = parse(read(outboxKey(conversation))).find(
    (each) => each.returned && contentOf(each.text, each.files) === contentOf(text, files),
  );
  const message = { id: earlier?.id ?? newId(), text, sent_at: Date.now() };
  update(conversation, (outbox) => [...outbox.filter((each) => !each.returned), { ...message, files }]);
  setDraft(conversation, "");
  setFiles(conversation, []);
  const outgoing = { ...message, attachments: attachmentsOf(files) };
  attempts.set(message.id, { conversation, message: { ...outgoing }, send });
  send(outgoing);
  return message.id;
}

/** Repeats, in order, what a lost connection may have swallowed, unless it was refused or has been edited. */
export function sendLost(conversation: string) {
  for (const { id, error = UNCONFIRMED, returned, text, files } of parse(read(outboxKey(conversation)))) {
    const attempt = attempts.get(id);
    const isEdited =
      returned && contentOf(text, files) !== contentOf(draftOf(conversation), filesOf(conversation));
    if (!attempt?.lost || error !== UNCONFIRMED || isEdited) continue;
    attempt.lost = false;
    attempt.send({ ...attempt.message });
  }
}

export function noteShown(conversation: string, order: number) {
  lastShown.set(conversation, Math.max(Math.floor(order), lastShown.get(conversation) ?? 0));
}

export function confirm(conversation: string, ids: ReadonlySet<string>) {
  for (const id of ids) attempts.delete(id);
  update(conversation, (outbox) => {
    for (const { returned, text, files = [] } of outbox.filter((each) => ids.has(each.id))) {
      if (returned && text !== draftOf(conversation)) continue;
      if (returned) setDraft(conversation, "");
      removeFiles(conversation, files);
    }
    return outbox.filter((each) => !ids.has(each.id));
  });
}

/** Applies to one attempt only, so that an old failure cannot hit a resend. */
export function fail(conversation: string, attempt: Pick<Outgoing, "id" | "sent_at">, error: string) {
  update(conversation, (outbox) =>
    outbox.map((each) =>
      each.id === attempt.id && each.sent_at === attempt.sent_at ? { ...each, error } : each,
    ),
  );
}

/** Fills an empty field with the first failed message, and drops one that the person has erased. */
export function returnFailed(conversation: string) {
  if (draftOf(conversation)) return;
  update(conversation, (outbox) => {
    const kept = outbox.filter((each) => !each.returned);
    const failed = kept.find((each) => each.error);
    if (failed) {
      setDraft(conversation, failed.text);
      setFiles(conversation, [...(failed.files ?? []), ...filesOf(conversation)]);
    }
    return kept.map((each) => (each === failed ? { ...each, returned: true } : each));
  });
}
