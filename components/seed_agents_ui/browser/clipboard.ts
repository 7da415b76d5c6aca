/** Every control that copies does it here, so that none fails in silence. */
import { toast } from "./toast";

export const COPIED_MS = 2000;
const REFUSED = "Not copied: the browser blocks the clipboard.";
const REFUSED_MS = 6000;

/** Returns whether it worked. A page on plain HTTP has no clipboard at all. */
export async function copyText(text: string) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast(REFUSED, REFUSED_MS);
    return false;
  }
}

/** For a control that is gone by then, such as a menu's item. */
export async function copyAndTell(text: string) {
  if (await copyText(text)) toast("Copied", COPIED_MS);
}
