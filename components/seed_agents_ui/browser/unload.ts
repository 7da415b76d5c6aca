/** Makes the browser ask before it leaves the page, for as long as anything would be lost. */
const reasons = new Set<unknown>();

function ask(event: Event) {
  event.preventDefault();
  // Reflex has hung up by now. If the person stays, this makes it connect again.
  setTimeout(() => document.dispatchEvent(new Event("visibilitychange")));
}

export function holdPage(reason: unknown, held: boolean) {
  if (held) reasons.add(reason);
  else reasons.delete(reason);
  if (reasons.size) addEventListener("beforeunload", ask);
  else removeEventListener("beforeunload", ask);
}
