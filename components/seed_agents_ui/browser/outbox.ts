/** A conversation's draft, and its messages that are not yet known to be stored. Both outlive the page. */
import { useMemo } from "react";
import { type Attached, type DraftFile, filesOf, newId, removeFiles, setFiles } from "./attachments";
import { read, useStored, write } from "./stored";

export interface Outgoing {
  id: string;
  text: string;
  sent_at: number;
  attachments: Attached[];
}

export interface Unconfirmed extends Omit<Outgoing, "attachments"> {
  files?: DraftFile[];
  error?: string;
  /** It is back in the field. */
  returned?: boolean;
}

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
export function post(conversation: string, text: string): Outgoing {
  const files = filesOf(conversation);
  const earlier = parse(read(outboxKey(conversation))).find(
    (each) => each.returned && contentOf(each.text, each.files) === contentOf(text, files),
  );
  const message = { id: earlier?.id ?? newId(), text, sent_at: Date.now() };
  update(conversation, (outbox) => [...outbox.filter((each) => !each.returned), { ...message, files }]);
  setDraft(conversation, "");
  setFiles(conversation, []);
  return { ...message, attachments: attachmentsOf(files) };
}

export function confirm(conversation: string, ids: ReadonlySet<string>) {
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
