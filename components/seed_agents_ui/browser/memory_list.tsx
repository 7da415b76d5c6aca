/** The rows of the tree. Only a window of them is here; scrolling past it asks for another. */
import Chevron from "lucide-react/dist/esm/icons/chevron-right.mjs";
import FileIcon from "lucide-react/dist/esm/icons/file.mjs";
import NewFile from "lucide-react/dist/esm/icons/file-plus.mjs";
import Film from "lucide-react/dist/esm/icons/film.mjs";
import Folder from "lucide-react/dist/esm/icons/folder.mjs";
import Picture from "lucide-react/dist/esm/icons/image.mjs";
import Music from "lucide-react/dist/esm/icons/music.mjs";
import Trash from "lucide-react/dist/esm/icons/trash-2.mjs";
import Upload from "lucide-react/dist/esm/icons/upload.mjs";
import { type KeyboardEvent, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { folderOf, IconButton, mediaKind, nameOf } from "./memory_parts";
import { sizeInWords } from "./transfer";

const ROW_PX = 32;
const MARGIN_ROWS = 30;
const ICONS = { image: Picture, audio: Music, video: Film, other: FileIcon };

export interface View {
  expanded: string[];
  query: string;
  around: number;
}

interface Row {
  path: string;
  size: number | null;
  is_folder: boolean;
}

export interface Tree {
  view: View;
  rows: Row[];
  start: number;
  total: number;
  files: number;
  size: number;
  partial: boolean;
}

interface Props {
  tree: Tree;
  selected: string;
  unsaved: Map<string, string>;
  /** The folder, with its slash, that files are being dragged over. */
  dropping?: string;
  onToggle(path: string): void;
  onScroll(around: number): void;
  onOpen(path: string): void;
  onUpload?(folder: string): void;
  onCreate?(folder: string): void;
  onDelete?(path: string, isFolder: boolean): void;
}

export function MemoryList(props: Props) {
  const { tree, selected, onToggle, onScroll, onDelete } = props;
  const { rows, start, total, view } = tree;
  const scroller = useRef<HTMLDivElement>(null);
  const asking = useRef<ReturnType<typeof setTimeout>>(undefined);
  /** The number of a row that the keyboard has moved to, which may not have arrived yet. */
  const wanted = useRef<number>(undefined);
  const [active, setActive] = useState(selected);
  const tabStop = rows.some((row) => row.path === active) ? active : rows[0]?.path;

  function scrollTo(number: number, centred: boolean) {
    const list = scroller.current;
    if (!list) return;
    const [highest, lowest] = [(number + 1) * ROW_PX - list.clientHeight, number * ROW_PX];
    const nearest = Math.min(Math.max(list.scrollTop, highest), lowest);
    if (nearest !== list.scrollTop) list.scrollTop = centred ? (highest + lowest) / 2 : nearest;
  }

  const askIfNeeded = useEffectEvent(() => {
    asking.current = undefined;
    if (!scroller.current) return;
    const first = scroller.current.scrollTop / ROW_PX;
    const last = first + scroller.current.clientHeight / ROW_PX;
    const around = Math.round((first + last) / 2);
    const covered =
      start <= Math.max(first - MARGIN_ROWS, 0) && start + rows.length >= Math.min(last + MARGIN_ROWS, total);
    if (!covered && around !== view.around) onScroll(around);
  });

  function focusWanted() {
    const row = scroller.current?.querySelector<HTMLElement>(`[data-number="${wanted.current}"]`);
    row?.focus({ preventScroll: true });
    if (row) wanted.current = undefined;
  }

  useLayoutEffect(() => scrollTo(0, false), [view.query]);
  const revealed = useRef("");
  useLayoutEffect(() => {
    const at = rows.findIndex((row) => row.path === selected);
    if (at >= 0 && revealed.current !== selected) scrollTo(start + at, true);
    if (at >= 0 || !selected) revealed.current = selected;
    focusWanted();
  });
  useEffect(() => {
    const ask = () => {
      asking.current ??= setTimeout(() => askIfNeeded(), 60);
    };
    const list = scroller.current;
    ask();
    list?.addEventListener("scroll", ask);
    return () => list?.removeEventListener("scroll", ask);
  });

  function onKeyDown(event: KeyboardEvent, { path, is_folder }: Row, number: number) {
    const isOpen = is_folder && view.expanded.includes(path);
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / ROW_PX);
    const parent = rows.findIndex((row) => `${row.path}/` === folderOf(path));
    const moves: Record<string, number> = {
      ArrowDown: number + 1,
      ArrowUp: number - 1,
      PageDown: number + page,
      PageUp: number - page,
      Home: 0,
      End: total,
      ArrowLeft: parent < 0 ? number : start + parent,
      ArrowRight: isOpen ? number + 1 : number,
    };
    const target = moves[event.key];
    if (event.key === "Delete") onDelete?.(path, is_folder);
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (is_folder && event.key === (isOpen ? "ArrowLeft" : "ArrowRight")) return onToggle(path);
    wanted.current = Math.min(Math.max(target, 0), total - 1);
    scrollTo(wanted.current, false);
    focusWanted();
  }

  return (
    <div ref={scroller} className="sa-memory-rows">
      <ul aria-label="Files" style={{ height: total * ROW_PX, paddingTop: start * ROW_PX }}>
        {rows.map((row, at) => (
          <ListRow
            key={row.path}
            {...props}
            row={row}
            number={start + at}
            tabIndex={row.path === tabStop ? 0 : -1}
            onFocus={() => setActive(row.path)}
            onKeyDown={(event) => onKeyDown(event, row, start + at)}
          />
        ))}
      </ul>
    </div>
  );
}

interface RowProps extends Props {
  row: Row;
  number: number;
  tabIndex: number;
  onFocus(): void;
  onKeyDown(event: KeyboardEvent): void;
}

function ListRow({ row: { path, size, is_folder }, tree, number, tabIndex, ...props }: RowProps) {
  const { onUpload, onCreate, onDelete } = props;
  const searching = Boolean(tree.view.query.trim());
  const depth = searching ? 0 : path.split("/").length - 1;
  const folder = is_folder ? `${path}/` : folderOf(path);
  const name = nameOf(path);
  const Icon = is_folder ? Folder : ICONS[mediaKind(path) ?? "other"];
  return (
    <li
      data-folder={folder}
      data-dropping={Boolean(props.dropping) && folder.startsWith(props.dropping ?? "")}
      style={{ height: ROW_PX }}
    >
      <button
        type="button"
        title={path}
        data-number={number}
        tabIndex={tabIndex}
        aria-current={path === props.selected}
        aria-expanded={is_folder ? tree.view.expanded.includes(path) : undefined}
        style={{ paddingInlineStart: 4 + Math.min(depth, 8) * 14 }}
        onClick={() => (is_folder ? props.onToggle : props.onOpen)(path)}
        onFocus={props.onFocus}
        onKeyDown={props.onKeyDown}
      >
        {!searching && <i>{is_folder && <Chevron size={14} />}</i>}
        <Icon size={16} />
        <span>
          <bdi>{name}</bdi> {searching && <bdi>{folderOf(path)}</bdi>}
        </span>
        {props.unsaved.has(path) && <span role="img" aria-label="Unsaved" className="sa-memory-dot" />}
        <small>{size !== null && sizeInWords(size)}</small>
      </button>
      {is_folder && (onUpload || onCreate || onDelete) && (
        <div>
          {onCreate && (
            <IconButton
              Icon={NewFile}
              label={`New file in ${name}`}
              tabIndex={tabIndex}
              onClick={() => onCreate(folder)}
            />
          )}
          {onUpload && (
            <IconButton
              Icon={Upload}
              label={`Upload to ${name}`}
              tabIndex={tabIndex}
              onClick={() => onUpload(folder)}
            />
          )}
          {onDelete && (
            <IconButton
              Icon={Trash}
              label={`Delete ${name}`}
              tabIndex={tabIndex}
              onClick={() => onDelete(path, true)}
            />
          )}
        </div>
      )}
    </li>
  );
}
