/** A file's bytes travel by plain HTTP, never through the app's state. Its version is its ETag. */

export const MAX_PREVIEW_BYTES = 32_000_000;
export const NO_FILE = '"none"';

export interface OpenFile {
  path: string;
  size: number;
  updated_at: number;
  url: string;
  text: string | null;
  is_folder: boolean;
  missing: boolean;
}

export interface Stored {
  kind: "text" | "binary" | "large" | "missing";
  version: string;
  text?: string;
}

export function withQuery(url: string, query: Record<string, string>) {
  return `${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;
}

async function request(url: string, options: RequestInit, ...expected: number[]) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The site did not answer. Check your connection.");
  });
  if (response.ok || expected.includes(response.status)) return response;
  const explained = response.headers.get("content-type")?.startsWith("text/plain");
  throw new Error((explained && (await response.text())) || `The site answered ${response.status}.`);
}

const versionIn = (response: Response) =>
  response.status === 404 ? NO_FILE : (response.headers.get("etag") ?? "");

/** Any other refusal is left for the upload to meet, since an answer to HEAD cannot say why. */
export async function versionAt(url: string) {
  const response = await fetch(url, { method: "HEAD" }).catch(() => undefined);
  return response?.ok ? versionIn(response) : NO_FILE;
}

export async function readStored(
  file: OpenFile,
  known: Stored | undefined,
  signal: AbortSignal,
): Promise<Stored> {
  const missing: Stored = { kind: "missing", version: NO_FILE };
  if (!file.url) {
    if (file.missing) return missing;
    return file.text === null
      ? { kind: "binary", version: "" }
      : { kind: "text", text: file.text, version: file.text };
  }
  const large = file.size > MAX_PREVIEW_BYTES;
  const headers = known?.version ? { "if-none-match": known.version } : undefined;
  const response = await request(file.url, { method: large ? "HEAD" : "GET", headers, signal }, 304, 404);
  if (known && response.status === 304) return known;
  if (response.status === 404) return missing;
  const version = versionIn(response);
  if (large || Number(response.headers.get("content-length")) > MAX_PREVIEW_BYTES) {
    response.body?.cancel();
    return { kind: "large", version };
  }
  const text = await textOf(response);
  return { kind: text === undefined ? "binary" : "text", version, text };
}

/** Stops at the first sign that this is not UTF-8 text. */
async function textOf({ body }: Response) {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const reader = body?.getReader();
  let text = "";
  while (reader) {
    const { done, value } = await reader.read().catch(() => {
      throw new Error("The file stopped arriving part-way.");
    });
    try {
      if (value?.includes(0)) throw new TypeError();
      text += decoder.decode(value, { stream: !done });
    } catch {
      return void reader.cancel();
    }
    if (done) break;
  }
  return text;
}

/** Gives the new version, or nothing if the file is no longer at `version`. */
export async function saveText(uploadUrl: string, path: string, text: string, version: string) {
  const response = await request(
    withQuery(uploadUrl, { path, version }),
    { method: "POST", body: text },
    412,
  );
  return response.ok ? versionIn(response) : undefined;
}
