/** A few words that show for a moment, above any dialog, and take neither the focus nor a click. */
import { announce } from "./announcer";
import "./toast.css";

let shown: HTMLElement | undefined;

export function toast(text: string, milliseconds: number) {
  shown?.remove();
  const box = Object.assign(document.createElement("div"), { className: "sa-toast", popover: "manual" });
  box.textContent = text;
  box.ariaHidden = "true";
  // The theme's colours are defined there.
  shown = (document.querySelector(".radix-themes") ?? document.body).appendChild(box);
  box.showPopover();
  announce(text);
  setTimeout(() => box.remove(), milliseconds);
}
