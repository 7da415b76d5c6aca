/** What a paste or a drop holds. */

/** An office suite adds a picture of the copied text, and a file manager the names of the copied files. */
export const holdsFiles = ({ types }: DataTransfer) =>
  types.includes("Files") && !(types.includes("text/plain") && types.includes("text/html"));

/** A parsed document is inert: it fetches and runs nothing. */
export const textIn = (data: DataTransfer) =>
  data.getData("text/plain") ||
  (new DOMParser().parseFromString(data.getData("text/html"), "text/html").body.textContent ?? "");

export const byteLength = (text: string) => new TextEncoder().encode(text).length;
