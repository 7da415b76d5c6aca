/** A tree of files beside the open one. When it is narrow, the open file covers the tree. */
import NewFile from "lucide-react/dist/esm/icons/file-plus.mjs";
import FolderOpen from "lucide-react/dist/esm/icons/folder-open.mjs";
import Link from "lucide-react/dist/esm/icons/link.mjs";
import Search from "lucide-react/dist/esm/icons/search.mjs";
import Upload from "lucide-react/dist/esm/icons/upload.mjs";
import { type ComponentProps, type DragEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { Address, MemoryDialog, type Outcome, type Question } from "./memory_dialog";
import { useDrafts, writeDraft } from "./memory_drafts";
import type { Save } from "./memory_editing";
import { FilePane } from "./memory_file";
import { type OpenFile, saveText } from "./memory_http";
import { MemoryList, type Tree, type View } from "./memory_list";
import { Blank, Button, IconButton, isWithin, Notice } from "./memory_parts";
import { UploadTray } from "./memory_tray";
import { droppedFiles, uploadsTo } from "./memory_uploads";
import { holdsFiles, sizeInWords } from "./transfer";

interface Writing {
  uploadUrl?: string;
  onSave?(path: string, text: string): void;
  onCreate?(path: string): void;
  onFetch?(url: string, path: string): void;
  onDelete?(path: string): void;
  onPublish?(path: string): void;
}

interface Props extends Writing, ComponentProps<"div"> {
  place: string;
  tree: Tree;
  file: OpenFile;
  outcome?: Outcome;
  readOnly?: boolean;
  onView(view: View): void;
  onOpen(path: string): void;
}

export function MemoryBrowser(props: Props) {
  const { place, tree, file, outcome, readOnly, onView, onOpen, ...rest } = props;
  const { uploadUrl, onSave, onCreate, onFetch, onDelete, onPublish, ...root } = rest;
  const can: Writing = readOnly ? {} : rest;
  return (
    <div {...root}>
      <Browser key={place} {...{ place, tree, file, outcome, onView, onOpen, can }} />
    </div>
  );
}

type Inner = Pick<Props, "place" | "tree" | "file" | "outcome" | "onView" | "onOpen"> & { can: Writing };

/** Asks, passes the answer on, and waits for its outcome. One that outlives its dialog becomes `news`. */
function useQuestions({ place, file, outcome, onOpen, can }: Inner, unsavedIn: (path: string) => string[]) {
  const [question, setQuestion] = useState<Question>();
  const [news, setNews] = useState<Pick<Outcome, "problem"> & Partial<Outcome>>();
  const [created, setCreated] = useState("");
  const seen = useRef(outcome?.serial);

  function settle(ended: Outcome) {
    const { action, path, problem, address } = ended;
    const awaited = question?.action === action && (question.waiting || !outcome);
    if (problem || address)
      return awaited ? setQuestion({ ...question, waiting: false, outcome: ended }) : setNews(ended);
    if (awaited) setQuestion(undefined);
    if (action === "delete") {
      for (const each of unsavedIn(path)) writeDraft(place, each);
      if (isWithin(file.path, path)) onOpen("");
    } else if (awaited && action !== "publish") {
      if (action === "create") setCreated(path);
      onOpen(path);
    }
  }

  const hear = useEffectEvent(settle);
  useEffect(() => {
    if (outcome && outcome.serial !== seen.current) hear(outcome);
    seen.current = outcome?.serial;
  }, [outcome]);

  function answer({ path, url }: { path: string; url: string }) {
    if (!question) return;
    const { action } = question;
    if (action === "fetch") can.onFetch?.(url, path);
    else ({ create: can.onCreate, delete: can.onDelete, publish: can.onPublish })[action]?.(path);
    if (outcome) setQuestion({ ...question, waiting: true, outcome: undefined });
    else settle({ serial: 0, action, path, problem: "", address: "" });
  }

  const ask = (action: Question["action"], path = "", isFolder = false) =>
    setQuestion({ action, path, isFolder, unsaved: unsavedIn(path).length > 0 });
  const dialog = question && (
    <MemoryDialog question={question} onAnswer={answer} onClose={() => setQuestion(undefined)} />
  );
  return { ask, dialog, created, news, setNews };
}

/** Files from a drop or from the picker. A folder is "" or ends in a slash. */
function useIncomingFiles(uploadUrl: string | undefined, onProblem: (problem: string) => void) {
  const [dropping, setDropping] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const pickingFor = useRef("");
  if (!uploadUrl) return {};
  const uploads = uploadsTo(uploadUrl);
  const add = (folder: string, files: [string, Blob][]) =>
    uploads.add(files.map(([path, file]) => [folder + path, file]));

  function folderUnder(event: DragEvent) {
    if (!holdsFiles(event.dataTransfer)) return;
    event.preventDefault();
    // Otherwise the editor would take a dropped file as text to insert.
    event.stopPropagation();
    return (event.target as Element).closest<HTMLElement>("[data-folder]")?.dataset.folder ?? "";
  }
  const zone = {
    onDragOverCapture: (event: DragEvent) => setDropping(folderUnder(event)),
    onDragLeave: () => setDropping(undefined),
    onDropCapture(event: DragEvent) {
      const folder = folderUnder(event);
      setDropping(undefined);
      if (folder === undefined) return;
      droppedFiles(event.dataTransfer).then(
        (files) => (files.length ? add(folder, files) : onProblem("That folder holds no files.")),
        () => onProblem("The browser could not read all that was dropped, so nothing was uploaded."),
      );
    },
  };
  function pick(folder: string) {
    pickingFor.current = folder;
    input.current?.click();
  }
  const picker = (
    <input
      ref={input}
      type="file"
      multiple
      hidden
      onChange={({ currentTarget }) => {
        add(
          pickingFor.current,
          [...(currentTarget.files ?? [])].map((file) => [file.name, file]),
        );
        currentTarget.value = "";
      }}
    />
  );
  return { uploads, dropping, zone, pick, picker };
}

function Browser(props: Inner) {
  const { place, tree, file, onView, onOpen, can } = props;
  const { uploadUrl, onSave } = can;
  const drafts = useDrafts(place);
  const unsavedIn = (path: string) => [...drafts.keys()].filter((each) => isWithin(each, path));
  const { ask, dialog, created, news, setNews } = useQuestions(props, unsavedIn);
  const { uploads, dropping, zone, pick, picker } = useIncomingFiles(uploadUrl, (problem) =>
    setNews({ problem }),
  );

  // A second change may come before the first is answered.
  const asked = useRef(tree.view);
  const filter = useRef<HTMLInputElement>(null);
  useEffect(() => {
    asked.current = tree.view;
    if (filter.current && document.activeElement !== filter.current) filter.current.value = tree.view.query;
  }, [tree.view]);
  function look(change: Partial<View>) {
    asked.current = { ...asked.current, query: filter.current?.value ?? "", ...change };
    onView(asked.current);
  }
  function toggle(path: string) {
    const { expanded } = asked.current;
    look({
      expanded: expanded.includes(path) ? expanded.filter((each) => each !== path) : [...expanded, path],
    });
  }

  let save: Save | undefined;
  if (onSave) save = async (text) => void onSave(file.path, text);
  else if (uploadUrl) save = (text, version) => saveText(uploadUrl, file.path, text, version);
  const isOpen = Boolean(file.path) && !file.is_folder;
  const isEmpty = !tree.total && !tree.files;
  const elsewhere = [...drafts.keys()].filter((path) => path !== file.path);
  const files = `${tree.files.toLocaleString()} ${tree.files === 1 ? "file" : "files"}`;

  return (
    <>
      {news && (
        <Notice
          tone={news.problem ? "problem" : "news"}
          text={news.problem || <Address address={news.address ?? ""} />}
          onDismiss={() => setNews(undefined)}
        />
      )}
      <div
        className="sa-memory-panes"
        data-open={isOpen}
        data-empty={isEmpty}
        data-dropping={dropping === ""}
        {...zone}
      >
        <div className="sa-memory-side">
          <header>
            <label>
              <Search size={14} />
              <input
                ref={filter}
                type="search"
                aria-label="Find a file"
                placeholder="Find a file"
                maxLength={200}
                spellCheck={false}
                onChange={() => look({ around: 0 })}
              />
            </label>
            {can.onCreate && <IconButton Icon={NewFile} label="New file" onClick={() => ask("create")} />}
            {pick && <IconButton Icon={Upload} label="Upload files" onClick={() => pick("")} />}
            {can.onFetch && (
              <IconButton Icon={Link} label="Download from a URL" onClick={() => ask("fetch")} />
            )}
            {picker}
          </header>
          {!tree.total && (
            <p role="status">{isEmpty ? "No files yet." : "No file matches. Try fewer letters."}</p>
          )}
          <MemoryList
            tree={tree}
            selected={file.path}
            unsaved={drafts}
            dropping={dropping}
            onToggle={toggle}
            onScroll={(around) => look({ around })}
            onOpen={onOpen}
            onUpload={pick}
            onCreate={can.onCreate && ((folder) => ask("create", folder))}
            onDelete={can.onDelete && ((path, isFolder) => ask("delete", path, isFolder))}
          />
          {elsewhere.length > 0 && (
            <section className="sa-memory-unsaved" aria-label="Unsaved edits">
              <small>Unsaved edits</small>
              {elsewhere.map((path) => (
                <button key={path} type="button" onClick={() => onOpen(path)}>
                  <span className="sa-memory-dot" />
                  <bdi>{path}</bdi>
                </button>
              ))}
            </section>
          )}
          {uploads && <UploadTray uploads={uploads} />}
          <footer
            title={tree.partial ? "Too many to list at once. Search covers only those listed." : undefined}
          >
            <span>{`${tree.partial ? "At least " : ""}${files} · ${sizeInWords(tree.size)}`}</span>
            {!save && !can.onCreate && !can.onDelete && <span>Read-only</span>}
          </footer>
        </div>
        {isOpen ? (
          <FilePane
            key={file.path}
            place={place}
            file={file}
            draftKey={drafts.get(file.path)}
            autoFocus={created === file.path && !file.size}
            onSave={save}
            onClose={() => onOpen("")}
            onDelete={can.onDelete && (() => ask("delete", file.path))}
            onPublish={can.onPublish && (() => ask("publish", file.path))}
          />
        ) : (
          <Blank
            Icon={FolderOpen}
            title={isEmpty ? "Memory is empty" : "No file open"}
            text={`${isEmpty ? "What the agent saves here lasts from chat to chat." : "Pick a file to see it."}${pick ? " Drop files or folders here to add them." : ""}`}
          >
            {can.onCreate && <Button onClick={() => ask("create")}>Write a file</Button>}
            {pick && <Button onClick={() => pick("")}>Choose files</Button>}
          </Blank>
        )}
      </div>
      {dialog}
    </>
  );
}
