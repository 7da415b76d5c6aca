/** Tells screen readers of news, through one polite live region that no dialog or route takes away. */
import { useEffect } from "react";

const KEPT_MS = 10_000;
const UNSEEN = "position: fixed; top: 0; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)";

let region: HTMLElement | undefined;

/** Call it well before the first news: a screen reader ignores a region that arrives with its text. */
export function liveRegion() {
  if (region?.isConnected) return region;
  const host = document.body.appendChild(document.createElement("div"));
  host.style.cssText = UNSEEN;
  // Radix hides the page from screen readers while a dialog is open, except for what has this attribute.
  host.ariaLive = "off";
  // What is said repeats the page, so it is kept from the page's own styles, scripts and selections.
  region = host.attachShadow({ mode: "closed" }).appendChild(document.createElement("div"));
  region.ariaLive = "polite";
  return region;
}

export function announce(text: string) {
  const line = document.createElement("p");
  line.textContent = text;
  liveRegion().append(line);
  setTimeout(() => line.remove(), KEPT_MS);
}

const announced = new Set<string>();

/** Says `text` once for each `name`, however often it is drawn. */
export function Announcement({ name, text }: { name: string; text: string }) {
  useEffect(() => {
    if (announced.has(name)) return;
    announced.add(name);
    announce(text);
  }, [name, text]);
  return null;
}
