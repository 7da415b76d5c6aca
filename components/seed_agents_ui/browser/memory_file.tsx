/** The open file: its header, and an editor, a preview or the reason why there is neither. */
import Back from "lucide-react/dist/esm/icons/arrow-left.mjs";
import Download from "lucide-react/dist/esm/icons/download.mjs";
import FileIcon from "lucide-react/dist/esm/icons/file.mjs";
import FileGone from "lucide-react/dist/esm/icons/file-x.mjs";
import Globe from "lucide-react/dist/esm/icons/globe.mjs";
import Trash from "lucide-react/dist/esm/icons/trash-2.mjs";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Editing, type Save, type Status } from "./memory_editing";
import { MAX_PREVIEW_BYTES, type OpenFile, type Stored, withQuery } from "./memory_http";
import { Blank, Button, folderOf, IconButton, mediaKind, Notice, nameOf } from "./memory_parts";
import { RelativeTime } from "./relative_time";
import { sizeInWords } from "./transfer";

interface Props {
  place: string;
  file: OpenFile;
  draftKey?: string;
  autoFocus: boolean;
  onSave?: Save;
  onClose(): void;
  onDelete?(): void;
  onPublish?(): void;
}

export function FilePane(props: Props) {
  return mediaKind(props.file.path) ? <MediaFile {...props} /> : <TextFile {...props} />;
}

function Header({ file, onClose, onDelete, onPublish, children }: Props & { children?: ReactNode }) {
  const { path, missing } = file;
  return (
    <header>
      <IconButton Icon={Back} label="Back to the files" data-back onClick={onClose} />
      <h2 title={path}>
        <bdi>{folderOf(path)}</bdi>
        <bdi>{nameOf(path)}</bdi>
      </h2>
      <small>
        {!missing && sizeInWords(file.size)}
        {file.updated_at > 0 && <RelativeTime at={file.updated_at} />}
      </small>
      {children}
      {!missing && file.url && (
        <a className="sa-icon-button" href={file.url} download aria-label="Download" title="Download">
          <Download size={16} />
        </a>
      )}
      {!missing && onPublish && <IconButton Icon={Globe} label="Publish to IPFS" onClick={onPublish} />}
      {!missing && onDelete && <IconButton Icon={Trash} label="Delete" onClick={onDelete} />}
    </header>
  );
}

const NO_PREVIEW = {
  large: `Files over ${MAX_PREVIEW_BYTES / 1e6} MB are not shown here.`,
  binary: "This file is not UTF-8 text, nor a picture, sound or video that can be shown here.",
  unplayable: "This browser cannot show this file.",
};

function NoPreview({ file, why }: { file: OpenFile; why: keyof typeof NO_PREVIEW | "missing" }) {
  if (why === "missing")
    return (
      <Blank Icon={FileGone} title="No such file" text="It may have been deleted or moved. Pick another." />
    );
  return (
    <Blank Icon={FileIcon} title="No preview" text={NO_PREVIEW[why]}>
      {file.url && (
        <a className="sa-memory-button" href={file.url} download>
          Download {sizeInWords(file.size)}
        </a>
      )}
    </Blank>
  );
}

function MediaFile(props: Props) {
  const { file } = props;
  const src = withQuery(file.url, { at: `${file.updated_at}-${file.size}` });
  const [failed, setFailed] = useState("");
  const onError = () => setFailed(src);
  const kind = mediaKind(file.path);
  const Player = kind === "audio" ? "audio" : "video";
  const why = file.missing
    ? "missing"
    : file.size > MAX_PREVIEW_BYTES
      ? "large"
      : failed === src && "unplayable";
  return (
    <section className="sa-memory-file" aria-label={file.path}>
      <Header {...props} />
      {why ? (
        <NoPreview file={file} why={why} />
      ) : (
        <div className="sa-memory-media">
          {kind === "image" ? (
            <img src={src} alt={nameOf(file.path)} onError={onError} />
          ) : (
            <Player src={src} controls preload="metadata" onError={onError} />
          )}
        </div>
      )}
    </section>
  );
}

/** In an image, an SVG runs and fetches nothing; and a `data:` address, unlike a blob's, has no origin. */
function Drawing({ text }: { text: string }) {
  const [failed, setFailed] = useState<string>();
  if (failed === text) return null;
  const src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  return (
    <div className="sa-memory-media">
      <img src={src} alt="The saved drawing" onError={() => setFailed(text)} />
    </div>
  );
}

function useEditing({ place, file, draftKey, onSave }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [editing, setEditing] = useState<Editing>();
  const [status, setStatus] = useState<Status>({});
  const begin = useEffectEvent(({ PlainEditor }: typeof import("./plain_editor")) => {
    if (!host.current) return;
    const editor = new PlainEditor(host.current, `Text of ${file.path}`, () => begun.edited());
    const begun: Editing = new Editing(place, file, editor, setStatus);
    setEditing(begun);
    return begun;
  });
  useEffect(() => {
    const begun = import("./plain_editor").then(
      (module) => begin(module),
      () => setStatus({ readProblem: "The editor did not load. Reload the page." }),
    );
    return () => void begun.then((each) => each?.close());
  }, []);

  const follow = useEffectEvent(() => editing?.follow(file));
  useEffect(() => follow(), [editing, file.size, file.updated_at, file.missing, file.text]);
  useEffect(() => editing?.followDraft(), [editing, draftKey]);
  const readOnly = !onSave;
  useEffect(() => editing?.editor.lock(readOnly), [editing, readOnly]);
  return { host, editing, ...status };
}

function TextFile(props: Props) {
  const { file, onSave, autoFocus } = props;
  const { host, editing, stored, dirty, conflict, saving, readProblem, saveProblem } = useEditing(props);
  const shown = Boolean(dirty || stored?.kind === "text");
  const save = (overwrite = false) => onSave && editing?.save(onSave, overwrite);
  useEffect(() => void (shown && autoFocus && editing?.editor.focus()), [shown, autoFocus, editing]);

  return (
    <section
      className="sa-memory-file"
      aria-label={file.path}
      onKeyDown={(event) => {
        if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s" || !onSave) return;
        event.preventDefault();
        save();
      }}
    >
      <Header {...props}>
        {shown && (onSave || dirty) && (
          <div className="sa-memory-buttons">
            <Button disabled={!dirty || saving} onClick={() => editing?.revert()}>
              Revert
            </Button>
            <Button look="solid" disabled={!dirty || saving || conflict || !onSave} onClick={() => save()}>
              {saving ? "Saving…" : "Save"}
            </Button>
          </div>
        )}
      </Header>
      {conflict && !saving && stored && editing && (
        <Conflict stored={stored} editing={editing} onOverwrite={onSave && (() => save(true))} />
      )}
      {saveProblem && <Notice tone="problem" text={`Not saved. ${saveProblem}`} />}
      {readProblem && (
        <Notice tone="problem" text={readProblem}>
          {editing && <Button onClick={() => editing.follow()}>Try again</Button>}
        </Notice>
      )}
      {/\.svg$/i.test(file.path) && stored?.text && <Drawing text={stored.text} />}
      <div ref={host} className="sa-memory-editor" hidden={!shown} />
      {!shown && stored && stored.kind !== "text" && <NoPreview file={file} why={stored.kind} />}
      {!shown && !stored && !readProblem && (
        <p role="status" className="sa-memory-loading">
          Opening…
        </p>
      )}
    </section>
  );
}

function Conflict(props: { stored: Stored; editing: Editing; onOverwrite?(): void }) {
  const { stored, editing, onOverwrite } = props;
  const [comparing, setComparing] = useState(false);
  const gone = stored.kind === "missing";
  useEffect(() => {
    if (!comparing) return;
    editing.editor.compareWith(stored.text);
    return () => editing.editor.compareWith();
  }, [comparing, stored, editing]);
  const what = gone
    ? "This file was deleted while you were editing it."
    : "This file changed while you were editing it.";
  return (
    <Notice
      tone="warning"
      text={comparing && !gone ? `${what} Red is only in theirs, green only in yours.` : what}
    >
      {stored.kind === "text" && (
        <Button aria-pressed={comparing} onClick={() => setComparing(!comparing)}>
          Compare
        </Button>
      )}
      <Button onClick={() => editing.revert()}>{gone ? "Discard my edit" : "Use theirs"}</Button>
      {onOverwrite && <Button onClick={onOverwrite}>{gone ? "Save it again" : "Overwrite with mine"}</Button>}
    </Notice>
  );
}
