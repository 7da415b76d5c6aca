/**
 * When the focused element goes, a browser drops the keyboard at the top of the page. This hands the focus on:
 * to what opened a dialog or menu, to what was next to a removed row, or to the main part of a new page.
 */
import { isTouchScreen } from "./keys";

export const OVERLAY = "dialog, [role=dialog], [role=alertdialog], [role=menu]";
const CONTROL = "a, button, input, select, textarea, summary";
const MAIN = "main, [role=main]";
/** Components that know a better place for the focus, Radix's among them, act within this time. */
const GRACE_MS = 40;

interface Place {
  overlay: Element | null;
  element: Element;
  /** Noted beforehand, as a removed element no longer knows its neighbours. The nearest is first. */
  heirs: Element[];
  address: string;
}

/** One for the page, and one for each overlay above it. */
let places: Place[] = [];
let holder: Element | undefined;
let isWaiting = false;
let isKeeping = false;

const isOpen = ({ overlay }: Place) => !overlay || overlay.checkVisibility();
const isUsable = (element: Element) => element.checkVisibility() && !element.matches(":disabled");

function placeOf(element: Element): Place {
  const heirs: (Element | null)[] = [];
  for (let part = element; part.parentElement && !part.matches(`${MAIN}, nav, ${OVERLAY}`); ) {
    heirs.push(part.nextElementSibling, part.previousElementSibling, part.parentElement);
    part = part.parentElement;
  }
  // Never another control: a second press of Enter must not delete the next row too.
  const harmless = heirs.filter((heir) => heir !== null).filter((heir) => !heir.matches(CONTROL));
  return { overlay: element.closest(OVERLAY), element, heirs: harmless, address: location.href };
}

function note(element: Element | null) {
  if (!element || element === document.body) return;
  // A click opens a menu without focusing its button.
  const opener = document.getElementById(
    element.closest("[role=menu]")?.getAttribute("aria-labelledby") ?? "",
  );
  if (opener) note(opener);
  const place = placeOf(element);
  const level = places.findIndex(({ overlay }) => overlay === place.overlay);
  places = [...(level < 0 ? places : places.slice(0, level)).filter(isOpen), place];
  holder = element;
}

/** Focuses any element, without leaving it a target for clicks. */
export function focusOn(element: Element | null | undefined) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0 && !element.hasAttribute("tabindex") && !element.isContentEditable) {
    element.tabIndex = -1;
    element.classList.add("sa-handed-focus");
    const unmark = () => {
      element.removeAttribute("tabindex");
      element.classList.remove("sa-handed-focus");
    };
    element.addEventListener("blur", unmark, { once: true });
  }
  element.focus({ preventScroll: true });
}

export const focusMain = () => focusOn(document.querySelector(MAIN));

function composerAround(heirs: Element[]) {
  if (isTouchScreen()) return;
  const composer = heirs.find((heir) => heir.isConnected)?.closest(".sa-composer");
  return composer?.querySelector("[contenteditable=true], textarea:not([hidden])");
}

function handOn() {
  isWaiting = false;
  if (!holder || document.activeElement !== document.body || !document.hasFocus()) return;
  const place = places.findLast(isOpen);
  if (place && isUsable(place.element)) return focusOn(place.element);
  // A button that is disabled while it works gets the focus back when it is done.
  if (place?.element.checkVisibility()) return;
  // On another page, what is left of the old one is no guide.
  const heirs = place?.address === location.href ? place.heirs : [];
  focusOn(composerAround(heirs) ?? heirs.find((heir) => isUsable(heir) && heir.textContent?.trim()));
  if (document.activeElement === document.body) focusMain();
}

/** Lasts as long as the document, since a change of route takes down whatever started it. */
export function keepFocus() {
  if (isKeeping) return;
  isKeeping = true;
  document.addEventListener("focusin", () => note(document.activeElement));
  // A click on the page's background lets go of the focus on purpose.
  document.addEventListener("pointerdown", () => (holder = undefined), true);
  document.addEventListener("click", () => note(document.activeElement), true);
  // So does `blur()`. An element that is being removed or disabled is so by the time of the microtask.
  document.addEventListener("focusout", ({ target }) =>
    queueMicrotask(() => {
      const isLetGo = document.activeElement === document.body && isUsable(target as Element);
      if (isLetGo && target === holder) holder = undefined;
    }),
  );
  new MutationObserver(() => {
    if (isWaiting || !holder || document.activeElement !== document.body) return;
    isWaiting = true;
    setTimeout(handOn, GRACE_MS);
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled", "open"] });
}
