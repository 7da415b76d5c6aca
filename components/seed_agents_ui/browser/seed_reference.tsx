/** A mention as a chip, and an embed as a card. */
import FileText from "lucide-react/dist/esm/icons/file-text.mjs";
import { useState } from "react";
import { AccountName } from "./profiles";
import { personIn } from "./seed_address";
import { SeedLink } from "./seed_link";
import { useDocument } from "./seed_lookup";

const shortened = (link: string) => link.replace(/z6Mk\w{38}(\w{6})/, "z6Mk…$1");

export function Mention({ link }: { link: string }) {
  const person = personIn(link);
  const title = useDocument(person ? undefined : link)?.title;
  return (
    <SeedLink href={link} title={link} className="sa-mention">
      {person ? "@" : <FileText size={13} />}
      {person ? <AccountName accountId={person} /> : <bdi>{title || shortened(link)}</bdi>}
    </SeedLink>
  );
}

interface EmbedProps {
  link: string;
  /** What embedding means where the card is. */
  note?: string;
  onReplace?: (text: string) => void;
}

function EmbedCard({ link, note, onReplace }: EmbedProps) {
  const [open, setOpen] = useState(false);
  const named = useDocument(link);
  const whole = useDocument(open || onReplace ? link : undefined, true);
  const instead = named?.built_in
    ? "so the agent gets a short built-in guide"
    : "so the agent gets only its address";
  return (
    <span className="sa-embed">
      <span className="sa-embed-name">
        <FileText size={16} />
        <SeedLink href={link} title={link}>
          <bdi>{named?.title || (named?.built_in ? "Agent Guide" : "Embedded page")}</bdi>
        </SeedLink>
        <small>{shortened(link)}</small>
      </span>
      {note && <span>{note}</span>}
      {named?.problem && (
        <span className="sa-embed-problem" title={named.problem}>
          The page cannot be read now, {instead}.
        </span>
      )}
      <span className="sa-embed-actions">
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Hide text" : "Show text"}
        </button>
        {onReplace && (
          <button type="button" disabled={!whole?.text} onClick={() => whole && onReplace(whole.text)}>
            Replace with a fixed copy
          </button>
        )}
      </span>
      {open && (
        <span className="sa-embed-text">
          {whole ? whole.text || whole.problem || "The page is empty." : "Reading…"}
        </span>
      )}
    </span>
  );
}

export const Reference = ({ isEmbed, ...props }: EmbedProps & { isEmbed: boolean }) =>
  isEmbed ? <EmbedCard {...props} /> : <Mention link={props.link} />;
