/**
 * The panel shows the site's screens, so their links and redirects name the site's pages. Here each one becomes
 * a page of the panel, or a new tab.
 */
import { useEffect } from "react";
import { type Path, useBlocker, useLocation, useNavigate } from "react-router";
import { isFramed } from "./panel_link";

const KEPT = "place";
const OWN_PAGE = /^(?:\/panel)?(\/session\/[^/]+|\/search)?\/?$/;
const AGENT_PAGE = /^\/agent\/([^/]+)\/?$/;

interface Place {
  /** The query that the host opened the panel with. */
  entry: string;
  /** That of the list, which holds its filter. */
  list: string;
  address: string;
}

let place: Place | undefined;

const addressOf = ({ pathname, search, hash }: Path) => pathname + search + hash;
const listPath = (site: string) => `${site}/panel`;
const namesAgent = (search: string) => new URLSearchParams(search).has("agent");
const isList = (site: string, { pathname }: Path) => pathname.replace(/\/$/, "") === listPath(site);

/** The space stays in the address, as the web process forgets it when it restarts. */
function withSpace(to: Path) {
  const query = new URLSearchParams(to.search);
  const space = new URLSearchParams(location.search).get("space");
  if (space && !query.has("space")) query.set("space", space);
  return addressOf({ ...to, search: query.size ? `?${query}` : "" });
}

function inPanel(site: string, to: Path) {
  if (!to.pathname.startsWith(site)) return;
  const path = to.pathname.slice(site.length);
  const query = new URLSearchParams(to.search);
  const [own, agent] = [OWN_PAGE.exec(path), AGENT_PAGE.exec(path)];
  if (own) {
    const isBackToList = !path && !to.search && !isList(site, location);
    const search = isBackToList ? (place?.list ?? "") : to.search;
    return withSpace({ ...to, pathname: listPath(site) + (own[1] ?? ""), search });
  }
  if (!agent?.[1] || query.has("tab")) return;
  query.set("agent", agent[1]);
  return withSpace({ pathname: listPath(site), search: `?${query}`, hash: "" });
}

/** Where the panel was before its host reloaded, if the host asks for the same panel again. */
function placeToResume(site: string, here: Path): Place {
  const fresh = { entry: here.search, list: isList(site, here) ? here.search : "", address: addressOf(here) };
  const kept: Place | null = JSON.parse(sessionStorage.getItem(KEPT) ?? "null");
  if (!kept || !isFramed() || (kept.entry !== here.search && kept.address !== fresh.address)) return fresh;
  if (!namesAgent(kept.entry) || namesAgent(kept.list)) return kept;
  // The host's agent may be in no list, and only its name in the address brings it back.
  const inChat = kept.address.startsWith(`${listPath(site)}/session/`);
  return { ...kept, list: kept.entry, address: inChat ? kept.address : listPath(site) + kept.entry };
}

export function usePanelRoutes(site: string) {
  const [here, navigate] = [useLocation(), useNavigate()];
  // A frame's history is its host's too, so the panel adds nothing to it.
  const blocker = useBlocker(
    ({ nextLocation: to, historyAction }) =>
      (historyAction === "PUSH" && isFramed()) || inPanel(site, to) !== addressOf(to),
  );

  useEffect(() => {
    if (blocker.state !== "blocked") return;
    const address = inPanel(site, blocker.location);
    blocker.reset();
    if (address) navigate(address, { replace: isFramed() });
    else window.open(withSpace(blocker.location), "_blank", "noopener");
  }, [blocker, navigate, site]);

  useEffect(() => {
    if (place) {
      place = { ...place, address: addressOf(here), list: isList(site, here) ? here.search : place.list };
    } else {
      place = placeToResume(site, here);
      if (place.address !== addressOf(here)) navigate(place.address, { replace: true });
    }
    sessionStorage.setItem(KEPT, JSON.stringify(place));
  }, [here, navigate, site]);
}
