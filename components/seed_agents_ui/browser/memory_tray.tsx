/** Uploads that are under way, have failed, or wait for an answer. */
import Again from "lucide-react/dist/esm/icons/rotate-cw.mjs";
import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { useState } from "react";
import { Button, IconButton, nameOf } from "./memory_parts";
import { type Incoming, type Uploads, useIncoming } from "./memory_uploads";
import { sizeInWords } from "./transfer";
import { useTransfer } from "./uploads";

const MOST_SHOWN = 20;

export function UploadTray({ uploads }: { uploads: Uploads }) {
  const items = useIncoming(uploads);
  if (!items.length) return null;
  const at = (wanted: Incoming["stage"]) => items.filter(({ stage }) => stage === wanted);
  const blocked = at("exists");
  const shown = [...at("sending"), ...at("failed"), ...at("waiting")].slice(0, MOST_SHOWN);
  return (
    <section className="sa-memory-tray" aria-label="Uploads">
      {items.length > 1 && (
        <header>
          {items.length.toLocaleString()} to upload
          <Button onClick={() => uploads.remove(items)}>Cancel all</Button>
        </header>
      )}
      {blocked.length > 0 && <Clash uploads={uploads} blocked={blocked} />}
      <ul>
        {shown.map((item) => (
          <Line key={item.key} uploads={uploads} item={item} />
        ))}
      </ul>
    </section>
  );
}

function Clash({ uploads, blocked }: { uploads: Uploads; blocked: Incoming[] }) {
  const [all, setAll] = useState(false);
  const items = all ? blocked : blocked.slice(0, 1);
  return (
    <div>
      <p role="alert">
        <bdi>{blocked[0]?.path}</bdi> already exists.
      </p>
      {blocked.length > 1 && (
        <label>
          <input type="checkbox" checked={all} onChange={() => setAll(!all)} />
          Do the same for all {blocked.length.toLocaleString()}
        </label>
      )}
      <div className="sa-memory-buttons">
        <Button onClick={() => uploads.resume(items, "replace")}>Replace</Button>
        <Button onClick={() => uploads.resume(items, "keep both")}>Keep both</Button>
        <Button onClick={() => uploads.remove(items)}>Skip</Button>
      </div>
    </div>
  );
}

function Line({ uploads, item }: { uploads: Uploads; item: Incoming }) {
  const { path, stage, content } = item;
  const { progress = 0, error = "" } = useTransfer(item.key) ?? {};
  const name = nameOf(path);
  const total = sizeInWords(content.size);
  return (
    <li data-stage={stage}>
      <header>
        <bdi title={path}>{name}</bdi>
        {stage === "sending" && <small>{`${Math.floor(progress * 100)}% of ${total}`}</small>}
        {stage === "waiting" && <small>{total}</small>}
        {stage === "failed" && (
          <IconButton Icon={Again} label={`Retry ${name}`} onClick={() => uploads.resume([item])} />
        )}
        <IconButton Icon={Cross} label={`Cancel ${name}`} onClick={() => uploads.remove([item])} />
      </header>
      {stage === "sending" && <progress value={progress} aria-label={`Uploading ${name}`} />}
      {stage === "failed" && <small role="alert">{error}</small>}
    </li>
  );
}
