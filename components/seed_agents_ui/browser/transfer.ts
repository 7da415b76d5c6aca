/** What a paste or a drop holds. */

/** An office suite adds a picture of the copied text, and a file manager the names of the copied files. */
export const holdsFiles = ({ types }: DataTransfer) =>
  types.includes("Files") && !(types.includes("text/plain") && types.includes("text/html"));

/** A parsed document is inert: it fetches and runs nothing. */
export const textIn = (data: DataTransfer) =>
  data.getData("text/plain") ||
  (new DOMParser().parseFromString(data.getData("text/html"), "text/html").body.textContent ?? "");

export const byteLength = (text: string) => new TextEncoder().encode(text).length;

export function sizeInWords(bytes: number) {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 999_500) return `${Math.round(bytes / 1000)} kB`;
  return bytes < 999_950_000 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
