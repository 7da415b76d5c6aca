import Cross from "lucide-react/dist/esm/icons/x.mjs";
import type { ComponentProps, ReactNode } from "react";

export type Icon = typeof Cross;

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
export const isWithin = (path: string, place: string) => path === place || path.startsWith(`${place}/`);

const KINDS = {
  image: /\.(png|jpe?g|gif|webp|avif|bmp)$/i,
  audio: /\.(mp3|m4a|aac|wav|flac|ogg|oga|opus|weba)$/i,
  video: /\.(mp4|m4v|mov|webm|ogv)$/i,
};

/** By name: a server's idea of the type would make a TypeScript file a video. */
export const mediaKind = (path: string) =>
  (Object.keys(KINDS) as (keyof typeof KINDS)[]).find((kind) => KINDS[kind].test(path));

export function Button({ look, ...props }: ComponentProps<"button"> & { look?: "solid" | "danger" }) {
  return <button type="button" className="sa-memory-button" data-look={look} {...props} />;
}

export function IconButton({
  Icon,
  label,
  ...props
}: ComponentProps<"button"> & { Icon: Icon; label: string }) {
  return (
    <button type="button" className="sa-icon-button" aria-label={label} title={label} {...props}>
      <Icon size={16} />
    </button>
  );
}

export function Blank(props: { Icon: Icon; title: string; text: ReactNode; children?: ReactNode }) {
  return (
    <div className="sa-memory-blank">
      <span>
        <props.Icon size={20} />
      </span>
      <h2>{props.title}</h2>
      <p>{props.text}</p>
      {props.children && <div className="sa-memory-buttons">{props.children}</div>}
    </div>
  );
}

interface NoticeProps {
  tone: "warning" | "problem" | "news";
  text: ReactNode;
  children?: ReactNode;
  onDismiss?(): void;
}

export function Notice({ tone, text, children, onDismiss }: NoticeProps) {
  return (
    <div role="alert" className="sa-memory-notice" data-tone={tone}>
      <div>{text}</div>
      {children && <div className="sa-memory-buttons">{children}</div>}
      {onDismiss && <IconButton Icon={Cross} label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}
