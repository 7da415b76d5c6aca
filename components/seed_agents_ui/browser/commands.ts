/** A command is a control of the page that has `data-command`. To run it is to use that control. */
import { stepped } from "./keys";

const USABLE = "[data-command]:not(:disabled, [readonly], [aria-disabled=true])";
const FIELD = ".sa-editor :is(textarea, [contenteditable=true]), input[type=search]";
const CHATS = ".sa-sidebar [aria-label=Chats] a";

export const commandsOnPage = () => [...document.querySelectorAll<HTMLElement>(USABLE)];
export const commandNamed = (name: string) => commandsOnPage().find((each) => each.dataset.command === name);

const focusFieldIn = (part: Element | null) => part?.querySelector<HTMLElement>(FIELD)?.focus();

export function runCommand(control: HTMLElement) {
  if (control instanceof HTMLInputElement) {
    control.focus();
    control.select();
  } else if (control.matches("a, button")) {
    const staysHere = control instanceof HTMLAnchorElement && control.href === location.href;
    control.click();
    // The page is not made anew, so its field would not take the focus by itself.
    if (staysHere) focusFieldIn(document.querySelector("main"));
  } else {
    focusFieldIn(control);
  }
}

/** Through the sidebar's list. From any other page, to its first chat. */
export function stepThroughChats(by: 1 | -1) {
  const links = [...document.querySelectorAll<HTMLAnchorElement>(CHATS)];
  const here = links.findIndex((link) => link.ariaCurrent === "page");
  const link = links[here < 0 ? 0 : here + by];
  if (!link) return;
  stepped.to = link.pathname;
  link.focus();
  link.click();
}
