/** Links that a model or a page wrote. Ours open in the app, and Seed's on the site of the agents server. */
import { type ComponentProps, useContext } from "react";
import { Link } from "react-router";
import { Source } from "./profiles";
import { useSite } from "./seed_lookup";

const PAGE = /^\/hm\/agents(?:\/(?:server|settings|((?:agent|session)\/[^/]+)))?\/?$/;
const ON_SEED = /^(hm|ipfs):\/\/(.+)$/is;
/** A browser would climb out of the site's `/hm/` or `/ipfs/` with these. */
const CLIMBS = /^[^?#]*(?:\\|(?:^|\/)(?:\.|%2e){2}(?:[/?#]|$))/i;

/** The path of the page of ours that `href` names, by our host, the Seed site's, or `hm://agents`. */
function ownPage(href: string, site: string | undefined, server: string) {
  const here = globalThis.location?.origin;
  const link = href.replace(/^hm:\/\/(?=agents(?:[/?#]|$))/i, `${here}/hm/`);
  if (!URL.canParse(link)) return;
  const url = new URL(link);
  const page = PAGE.exec(url.pathname);
  if (!page || (url.origin !== here && url.origin !== site)) return;
  if (page[1] && server && !url.searchParams.has("server")) url.searchParams.set("server", server);
  return url.pathname + url.search + url.hash;
}

export function SeedLink({ href, ...props }: ComponentProps<"a"> & { href: string }) {
  const { seed, server } = useContext(Source);
  const [, scheme = "", rest = ""] = ON_SEED.exec(href) ?? [];
  const known = useSite(Boolean(scheme) || href.includes("/hm/agents"));
  const page = href.startsWith("/") ? href : seed && ownPage(href, known?.site, server);
  if (page) return <Link to={page} {...props} />;
  const base = scheme.toLowerCase() === "hm" ? `${known?.site}/hm` : `${known?.gateway}/ipfs`;
  const address = scheme && known && !CLIMBS.test(rest) ? `${base}/${rest}` : href;
  return <a href={address} target="_blank" rel="noopener noreferrer" {...props} />;
}
