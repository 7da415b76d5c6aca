import FileIcon from "lucide-react/dist/esm/icons/file.mjs";
import Again from "lucide-react/dist/esm/icons/rotate-cw.mjs";
import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import type { DraftFile } from "./attachments";
import { keptFile } from "./file_store";
import { holdsFiles, sizeInWords } from "./transfer";
import { useTransfer } from "./uploads";

const MAX_PREVIEW_BYTES = 20 * 1024 ** 2;

function Preview({ file: { key, type, size } }: { file: DraftFile }) {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    // Opened in a tab, the address of an SVG would run its scripts as this site.
    if (!/^image\/(png|jpeg|gif|webp|avif|bmp)$/.test(type) || size > MAX_PREVIEW_BYTES) return;
    const address = keptFile(key).then((blob) => blob && URL.createObjectURL(blob));
    address.then(setSource);
    return () => void address.then((each) => each && URL.revokeObjectURL(each));
  }, [key, type, size]);
  return (
    <span className="sa-draft-file-preview">
      {source ? <img src={source} alt="" onError={() => setSource(undefined)} /> : <FileIcon size={16} />}
    </span>
  );
}

interface Actions {
  onRemove(file: DraftFile): void;
  onRetry(file: DraftFile): void;
}

function Chip({ file, onRemove, onRetry }: Actions & { file: DraftFile }) {
  const { name, size } = file;
  const transfer = useTransfer(file.key);
  const uploading = transfer && !transfer.error;
  const button = (label: string, Icon: typeof Cross, onClick: Actions["onRemove"]) => (
    <button type="button" aria-label={label} title={label} onClick={() => onClick(file)}>
      <Icon size={14} />
    </button>
  );
  return (
    <li className="sa-draft-file" data-failed={Boolean(transfer?.error)}>
      <Preview file={file} />
      <div>
        <bdi title={name}>{name}</bdi>
        {transfer?.error && <small role="alert">{transfer.error}</small>}
        {uploading && <progress value={transfer.progress} aria-label={`Uploading ${name}`} />}
        {!transfer && <small>{sizeInWords(size)}</small>}
      </div>
      {transfer?.error && button(`Retry ${name}`, Again, onRetry)}
      {button(`${uploading ? "Cancel" : "Remove"} ${name}`, Cross, onRemove)}
    </li>
  );
}

export function AttachmentTray({ files, ...actions }: Actions & { files: DraftFile[] }) {
  if (!files.length) return null;
  return (
    <ul className="sa-draft-files" aria-label="Attachments">
      {files.map((file) => (
        <Chip key={file.key} file={file} {...actions} />
      ))}
    </ul>
  );
}

/** Takes files dropped on the page around `inner`, or pasted in it. Returns whether some are hovering. */
export function useIncomingFiles(
  inner: RefObject<HTMLElement | null>,
  enabled: boolean,
  onFiles: (files: File[], folders: string[]) => void,
) {
  const [hovering, setHovering] = useState(false);

  const take = useEffectEvent((event: Event, data: DataTransfer | null) => {
    setHovering(false);
    if (!data || !holdsFiles(data)) return;
    event.preventDefault();
    const files: File[] = [];
    const folders: string[] = [];
    for (const item of data.items) {
      const file = item.getAsFile();
      if (file && item.webkitGetAsEntry()?.isDirectory) folders.push(file.name);
      else if (file) files.push(file);
    }
    onFiles(files, folders);
  });

  useEffect(() => {
    const form = inner.current?.closest("form");
    if (!form || !enabled) return;
    const area = form.closest<HTMLElement>(".sa-session, .sa-page-scroll") ?? form;
    const mounted = new AbortController();
    const options = { signal: mounted.signal };
    function hover(event: DragEvent) {
      if (!event.dataTransfer || !holdsFiles(event.dataTransfer)) return;
      event.preventDefault();
      setHovering(true);
    }
    area.addEventListener("dragover", hover, options);
    area.addEventListener("dragleave", () => setHovering(false), options);
    area.addEventListener("drop", (event) => take(event, event.dataTransfer), options);
    form.addEventListener("paste", (event) => take(event, event.clipboardData), options);
    return () => mounted.abort();
  }, [inner, enabled]);

  return hovering;
}
