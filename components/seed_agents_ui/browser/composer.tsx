import { type KeyboardEvent, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { belongsToInputMethod } from "./keys";
import {
  confirm,
  fail,
  type Outgoing,
  post,
  returnFailed,
  setDraft,
  type Unconfirmed,
  useDraft,
  useOutbox,
} from "./outbox";

const CONFIRM_WITHIN_MS = 8000;
/** After a reload, time for the transcript to show that a message did arrive. */
const GRACE_MS = 3000;
const UNCONFIRMED = "The server did not confirm it. Check your connection, then send it again.";

interface Receipt {
  id: string;
  sent_at: number;
  error: string;
}

interface Props {
  conversation: string;
  receipts?: Receipt[];
  placeholder: string;
  maxBytes: number;
  autoFocus?: boolean;
  showSending?: boolean;
  className?: string;
  onSend?: (message: Outgoing) => void;
}

function useDelivery(conversation: string, draft: string, receipts: Receipt[] | undefined) {
  const outbox = useOutbox(conversation);

  useLayoutEffect(() => {
    if (!receipts) return;
    confirm(conversation, new Set(receipts.filter((each) => !each.error).map((each) => each.id)));
    for (const receipt of receipts) if (receipt.error) fail(conversation, receipt, receipt.error);
  }, [conversation, receipts]);

  useEffect(() => {
    const timers = outbox
      .filter((message) => !message.error)
      .map((message) => {
        const wait = Math.max(message.sent_at + CONFIRM_WITHIN_MS - Date.now(), GRACE_MS);
        return setTimeout(() => fail(conversation, message, UNCONFIRMED), wait);
      });
    return () => timers.forEach(clearTimeout);
  }, [conversation, outbox]);

  useEffect(() => {
    if (!draft && outbox.length) returnFailed(conversation);
  }, [conversation, draft, outbox]);

  return outbox;
}

function Failure({ message }: { message: Unconfirmed }) {
  return (
    <div className="sa-composer-error" role="alert">
      <strong>Not sent.</strong> {message.error}
      {!message.returned && (
        <>
          {" It comes back here once the box is empty."}
          <q>{message.text}</q>
        </>
      )}
    </div>
  );
}

/** Sends when the form around it is submitted. */
export function ComposerField(props: Props) {
  const { conversation, autoFocus, maxBytes } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const draft = useDraft(conversation);
  const outbox = useDelivery(conversation, draft, props.receipts);
  const [tooLong, setTooLong] = useState<string>();

  const submit = useEffectEvent((event: SubmitEvent) => {
    event.preventDefault();
    field.current?.focus();
    if (!draft.trim()) return;
    if (new Blob([draft]).size > maxBytes) setTooLong(draft);
    else props.onSend?.(post(conversation, draft));
  });

  useEffect(() => {
    const form = field.current?.form;
    const listener = (event: SubmitEvent) => submit(event);
    form?.addEventListener("submit", listener);
    return () => form?.removeEventListener("submit", listener);
  }, []);

  useEffect(() => {
    // On a touch screen the keyboard would cover what the person came to read.
    if (!autoFocus || !conversation || matchMedia("(pointer: coarse)").matches) return;
    if (document.activeElement?.matches("input, textarea, [role=dialog] *")) return;
    field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, null);
  }, [autoFocus, conversation]);

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== "Enter" || event.shiftKey || belongsToInputMethod(event)) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  return (
    <div className={props.className}>
      {outbox.map((message) =>
        message.error ? (
          <Failure key={message.id} message={message} />
        ) : (
          props.showSending && (
            <div key={message.id} className="sa-composer-sending" role="status">
              Sending…<q>{message.text}</q>
            </div>
          )
        ),
      )}
      {tooLong === draft && (
        <div className="sa-composer-error" role="alert">
          A message can hold {maxBytes / 1024} KiB. Shorten this one, or send it in parts.
        </div>
      )}
      <div className="sa-composer-grow" data-text={draft}>
        <textarea
          ref={field}
          rows={1}
          dir="auto"
          aria-label="Message"
          enterKeyHint="send"
          placeholder={props.placeholder}
          disabled={!conversation}
          value={draft}
          onChange={(event) => setDraft(conversation, event.target.value)}
          onKeyDown={onKeyDown}
        />
      </div>
    </div>
  );
}
