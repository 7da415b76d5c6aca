/** The files of a conversation's draft. */
import { useMemo } from "react";
import { forgetFile, keepFile, keptFile } from "./file_store";
import { read, useStored, write } from "./stored";
import { cancelUpload, upload } from "./uploads";

export interface Attached {
  id: string;
  session_id: string;
}

export interface DraftFile {
  key: string;
  name: string;
  size: number;
  type: string;
  /** Where it went. If the composer has been pointed elsewhere since, it must go again. */
  uploaded?: { url: string; as: Attached };
}

const MAX_FILES = 16;
const MAX_FILE_MIB = 100;

const filesKey = (conversation: string) => `sa-files:${conversation}`;
const parse = (json: string): DraftFile[] => (json ? JSON.parse(json) : []);

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
export const filesOf = (conversation: string) => parse(read(filesKey(conversation)));
export const setFiles = (conversation: string, files: DraftFile[]) =>
  write(filesKey(conversation), files.length ? JSON.stringify(files) : "");

export function useFiles(conversation: string) {
  const json = useStored(filesKey(conversation));
  return useMemo(() => parse(json), [json]);
}

/** Returns why any of them was left out. */
export function addFiles(conversation: string, chosen: File[]): string[] {
  const files = filesOf(conversation);
  const refusals = [];
  for (const file of chosen) {
    const { name, size, type } = file;
    if (files.length >= MAX_FILES) {
      refusals.push(`A message can hold ${MAX_FILES} files.`);
      break;
    }
    if (size > MAX_FILE_MIB * 1024 ** 2) {
      refusals.push(`${name} is over the limit of ${MAX_FILE_MIB} MiB.`);
      continue;
    }
    const key = newId();
    keepFile(key, file);
    files.push({ key, name, size, type });
  }
  setFiles(conversation, files);
  return refusals;
}

export function removeFiles(conversation: string, removed: DraftFile[]) {
  const keys = new Set(removed.map(({ key }) => key));
  if (!keys.size) return;
  for (const key of keys) {
    cancelUpload(key);
    forgetFile(key);
  }
  setFiles(
    conversation,
    filesOf(conversation).filter(({ key }) => !keys.has(key)),
  );
}

const underWay = new Map<string, Promise<boolean>>();

/** Uploads whichever files are not at `url` yet. True if all of them get there. */
export async function uploadFiles(conversation: string, url: string, only?: DraftFile) {
  async function send({ key, name }: DraftFile) {
    const answer = await upload(key, `${url}&${new URLSearchParams({ name })}`, keptFile(key));
    underWay.delete(key);
    if (answer === undefined) return false;
    const uploaded = { url, as: JSON.parse(answer) };
    setFiles(
      conversation,
      filesOf(conversation).map((each) => (each.key === key ? { ...each, uploaded } : each)),
    );
    return true;
  }

  const missing = (only ? [only] : filesOf(conversation)).filter((file) => file.uploaded?.url !== url);
  for (const file of missing) if (!underWay.has(file.key)) underWay.set(file.key, send(file));
  return (await Promise.all(missing.map(({ key }) => underWay.get(key)))).every(Boolean);
}
