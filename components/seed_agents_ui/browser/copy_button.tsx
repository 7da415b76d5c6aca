import Check from "lucide-react/dist/esm/icons/check.mjs";
import Copy from "lucide-react/dist/esm/icons/copy.mjs";
import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { useState } from "react";

const OUTCOMES = {
  copied: { Icon: Check, note: "Copied" },
  refused: { Icon: Cross, note: "The browser refused to copy" },
};

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>();
  const { Icon, note } = outcome ? OUTCOMES[outcome] : { Icon: Copy, note: "" };

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      setOutcome("refused");
    }
    setTimeout(() => setOutcome(undefined), 2000);
  }

  return (
    <button type="button" className="sa-copy" aria-label={label} title={label} onClick={copy}>
      <Icon size={14} />
      <span role="status">{note}</span>
    </button>
  );
}
