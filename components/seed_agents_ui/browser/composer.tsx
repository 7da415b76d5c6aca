import Paperclip from "lucide-react/dist/esm/icons/paperclip.mjs";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { AttachmentTray, useIncomingFiles } from "./attachment_tray";
import { addFiles, type DraftFile, filesOf, removeFiles, uploadFiles, useFiles } from "./attachments";
import { onConnectionLost } from "./connection";
import { isApple, isTouchScreen, stepped } from "./keys";
import { type FieldHandle, MarkdownField } from "./markdown_field";
import {
  confirm,
  draftOf,
  fail,
  type Outgoing,
  post,
  returnFailed,
  sendLost,
  setDraft,
  UNCONFIRMED,
  type Unconfirmed,
  useDraft,
  useOutbox,
} from "./outbox";
import type { Completions } from "./slash_menu";
import { usePageOnlyName } from "./stored";
import { byteLength } from "./transfer";

const CONFIRM_WITHIN_MS = 8000;
/** After a reload, time for the transcript to show that a message did arrive. */
const GRACE_MS = 3000;
const ATTACH = "Attach a file";
const SEND_KEYS = isApple ? "⌘ Enter" : "Ctrl+Enter";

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
  uploadUrl?: string;
  uploadOnSend?: boolean;
  completions?: Completions[];
  className?: string;
  onSlash?: () => void;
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
    sendLost(conversation);
    return onConnectionLost(() => sendLost(conversation));
  }, [conversation]);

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

/** Why something was not taken. It shows until the draft changes. */
interface Refusal {
  draft: string;
  reason: string;
  pasted?: string;
}

/** Sends when the form around it is submitted. */
export function ComposerField(props: Omit<Props, "conversation"> & Partial<Props>) {
  const own = usePageOnlyName();
  const conversation = props.conversation ?? own;
  return <Field key={conversation} {...props} conversation={conversation} />;
}

function Field(props: Props) {
  const { conversation, autoFocus, maxBytes, uploadUrl, uploadOnSend } = props;
  const root = useRef<HTMLDivElement>(null);
  const field = useRef<FieldHandle>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const draft = useDraft(conversation);
  const files = useFiles(conversation);
  const outbox = useDelivery(conversation, draft, props.receipts);
  const [refusal, setRefusal] = useState<Refusal>();
  const [waiting, setWaiting] = useState(false);
  const canAttach = Boolean(conversation && uploadUrl);
  const limit = `A message can hold ${maxBytes / 1024} KiB.`;
  const destination = uploadOnSend ? `${uploadUrl}&draft=${files[0]?.key}` : (uploadUrl ?? "");
  const allUploaded = files.every((file) => file.uploaded?.url === destination);
  const refuse = (reason: string, pasted?: string) =>
    setRefusal({ draft: draftOf(conversation), reason, pasted });

  function attach(chosen: File[], folders: string[] = []) {
    const notFiles = folders.map((name) => `${name} is a folder. Attach the files in it.`);
    refuse([...notFiles, ...addFiles(conversation, chosen)].join(" "));
    field.current?.focus();
  }
  const hovering = useIncomingFiles(root, canAttach, attach);

  function remove(file: DraftFile) {
    setWaiting(false);
    removeFiles(conversation, [file]);
    field.current?.focus();
  }

  const send = useEffectEvent(() => {
    // Leaving a list or a code block leaves blank lines that nobody meant to write.
    const typed = draftOf(conversation).replace(/(?<!\n)\n+$/, "");
    const names = filesOf(conversation).map(({ name }) => name);
    if (!typed.trim() && !names.length) return;
    if (byteLength(typed) > maxBytes) return refuse(`${limit} Shorten this one, or send it in parts.`);
    setWaiting(!allUploaded);
    if (!allUploaded) return;
    // A server takes no message without text.
    const text = typed.trim() ? typed : `Attached: ${names.join(", ")}`;
    const id = post(conversation, text, (message) => props.onSend?.(message));
    if (!props.receipts) confirm(conversation, new Set([id]));
  });

  const fileKeys = files.map(({ key }) => key).join();
  useEffect(() => {
    if (!canAttach || !fileKeys || (uploadOnSend && !waiting)) return;
    let current = true;
    async function uploadAll() {
      // A file that was on its way elsewhere when the destination changed needs a second turn.
      while (current && filesOf(conversation).some((file) => file.uploaded?.url !== destination)) {
        if (!(await uploadFiles(conversation, destination))) return current && setWaiting(false);
      }
    }
    uploadAll();
    return () => {
      current = false;
    };
  }, [canAttach, conversation, destination, fileKeys, uploadOnSend, waiting]);

  useEffect(() => {
    if (!waiting || !allUploaded) return;
    setWaiting(false);
    send();
  }, [waiting, allUploaded]);

  useEffect(() => {
    const form = root.current?.closest("form");
    function submit(event: SubmitEvent) {
      event.preventDefault();
      field.current?.focus();
      send();
    }
    form?.addEventListener("submit", submit);
    return () => form?.removeEventListener("submit", submit);
  }, []);

  useEffect(() => {
    if (!autoFocus || !conversation || isTouchScreen()) return;
    if (stepped.to === location.pathname) return;
    // A panel and the page around it each leave the focus with the other.
    if (parent !== window && !document.hasFocus()) return;
    if (document.activeElement?.matches("input, textarea, iframe, [contenteditable], [role=dialog] *"))
      return;
    field.current?.focus({ atEnd: true });
  }, [autoFocus, conversation]);

  const slashed = useEffectEvent(() => props.onSlash?.());
  const startsWithSlash = draft.startsWith("/");
  useEffect(() => {
    if (startsWithSlash) slashed();
  }, [startsWithSlash]);

  const choose = () => chooser.current?.click();
  const pasted = refusal?.pasted;
  return (
    <div ref={root} className={props.className} data-empty={!draft.trim() && !files.length}>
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
      {refusal?.reason && refusal.draft === draft && (
        <div className="sa-composer-error" role="alert">
          {refusal.reason}{" "}
          {pasted && canAttach && (
            <button
              type="button"
              onClick={() => attach([new File([pasted], "Pasted text.txt", { type: "text/plain" })])}
            >
              Attach it as a file
            </button>
          )}
        </div>
      )}
      <AttachmentTray
        files={files}
        onRemove={remove}
        onRetry={(file) => uploadFiles(conversation, destination, file)}
      />
      <MarkdownField
        ref={field}
        label="Message"
        placeholder={props.placeholder}
        disabled={!conversation}
        value={draft}
        maxBytes={maxBytes}
        commands={canAttach ? [{ name: "attach", label: ATTACH, Icon: Paperclip, run: choose }] : []}
        completions={props.completions}
        onChange={(text) => setDraft(conversation, text)}
        onTooLong={(text) => refuse(`That is too long to paste. ${limit}`, text)}
        onSubmit={() => root.current?.closest("form")?.requestSubmit()}
      />
      {uploadUrl !== undefined && (
        <button
          type="button"
          className="sa-composer-tool"
          aria-label={ATTACH}
          title={ATTACH}
          disabled={!canAttach}
          onClick={choose}
        >
          <Paperclip size={16} />
        </button>
      )}
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attach([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <small className="sa-composer-hint" aria-live="polite">
        {waiting ? "Sends once the files are uploaded…" : <span>{SEND_KEYS} sends</span>}
      </small>
      {hovering && <div className="sa-composer-drop">Drop to attach</div>}
    </div>
  );
}
