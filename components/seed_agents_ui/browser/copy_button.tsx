import Check from "lucide-react/dist/esm/icons/check.mjs";
import Copy from "lucide-react/dist/esm/icons/copy.mjs";
import { useState } from "react";
import { COPIED_MS, copyText } from "./clipboard";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  const Icon = copied ? Check : Copy;

  async function copy() {
    setCopied(await copyText(text));
    setTimeout(() => setCopied(false), COPIED_MS);
  }

  return (
    <button type="button" className="sa-copy" aria-label={label} title={label} onClick={copy}>
      <Icon size={14} />
      <span role="status">{copied && "Copied"}</span>
    </button>
  );
}
