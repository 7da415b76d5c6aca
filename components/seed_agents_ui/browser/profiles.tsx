// Names and icons of accounts. Rows come and go as a list scrolls, so each asks here for the one it shows.
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  useCallback,
  useContext,
  useState,
  useSyncExternalStore,
} from "react";

type Profile = { name: string; icon: string; pending?: boolean };

const UNKNOWN: Profile = { name: "", icon: "" };
const ACCOUNT_ID = /^z6Mk[1-9A-HJ-NP-Za-km-z]{44}$/;
const PER_REQUEST = 50;
const REFRESH_MS = 60_000;
const RETRY_MS = 2_000;

/** What one address says of the accounts on screen. It has one request open at a time. */
class Directory {
  readonly profiles = new Map<string, Profile>();
  private readonly due = new Map<string, number>();
  private readonly listeners = new Map<() => void, string>();
  private timer?: number;
  private asking = false;

  constructor(private readonly url: string) {}

  subscribe(id: string, listener: () => void) {
    this.listeners.set(listener, id);
    this.askIn(0);
    return () => void this.listeners.delete(listener);
  }

  private askIn(milliseconds: number) {
    clearTimeout(this.timer);
    if (!this.asking) this.timer = window.setTimeout(() => this.ask(), milliseconds);
  }

  private shown() {
    const dueAt = (id: string) => this.due.get(id) ?? 0;
    return [...new Set(this.listeners.values())]
      .map((id) => ({ id, wait: dueAt(id) - Date.now() }))
      .sort((a, b) => a.wait - b.wait);
  }

  private async ask() {
    const wanted = this.shown()
      .filter(({ wait }) => wait <= 0)
      .slice(0, PER_REQUEST)
      .map(({ id }) => id);
    if (wanted.length) {
      this.asking = true;
      const found: Record<string, Profile> = await fetch(this.url + wanted.map((id) => `&id=${id}`).join(""))
        .then((response) => response.json())
        .catch(() => ({}));
      this.asking = false;
      for (const id of wanted) this.learn(id, found[id]);
      for (const listener of this.listeners.keys()) listener();
    }
    const [next] = this.shown();
    if (next) this.askIn(next.wait);
  }

  private learn(id: string, profile?: Profile) {
    this.due.set(id, Date.now() + (profile?.pending ? RETRY_MS : REFRESH_MS));
    if (profile && (profile.name || !profile.pending)) this.profiles.set(id, profile);
  }
}

const directories = new Map<string, Directory>();
export const Source = createContext({ action: "", seed: "", server: "" });

export function AccountProfiles(props: {
  action?: string;
  seed?: string;
  server?: string;
  children: ReactNode;
}) {
  const outer = useContext(Source);
  const source = {
    action: props.action ?? outer.action,
    seed: props.seed ?? outer.seed,
    server: props.server ?? "",
  };
  return <Source.Provider value={source}>{props.children}</Source.Provider>;
}

function useProfile(accountId: string): Profile {
  const { action, server } = useContext(Source);
  const url = `${action}?${new URLSearchParams({ server })}`;
  const directory = directories.get(url) ?? new Directory(url);
  directories.set(url, directory);
  const canAsk = action !== "" && ACCOUNT_ID.test(accountId);
  return useSyncExternalStore(
    useCallback(
      (listener) => (canAsk ? directory.subscribe(accountId, listener) : () => {}),
      [directory, accountId, canAsk],
    ),
    () => directory.profiles.get(accountId) ?? UNKNOWN,
    () => UNKNOWN,
  );
}

type NameProps = ComponentProps<"span"> & { accountId: string; fallback?: string; withId?: boolean };

export function AccountName({ accountId, fallback, withId, ...span }: NameProps) {
  const name = useProfile(accountId).name || fallback;
  const shortId = `${accountId.slice(0, 4)}…${accountId.slice(-6)}`;
  return (
    <span title={accountId} {...span}>
      <bdi>{name || shortId}</bdi>
      {name && withId && <span className="sa-account-short-id"> {shortId}</span>}
    </span>
  );
}

const HUES = "indigo violet plum pink tomato orange amber grass jade teal cyan blue".split(" ");

export function AccountAvatar({ accountId }: { accountId: string }) {
  const { icon } = useProfile(accountId);
  const [broken, setBroken] = useState("");
  if (icon && icon !== broken)
    return <img className="sa-avatar" src={icon} alt="" onError={() => setBroken(icon)} />;
  // Every id starts alike, so the picture comes from its end.
  const pick = (place: number) => accountId.charCodeAt(accountId.length - place) || 0;
  const [from, to] = [1, 2].map((place) => `var(--${HUES[pick(place) % HUES.length]}-${11 - 2 * place})`);
  return (
    <span
      className="sa-avatar"
      style={{ background: `linear-gradient(${pick(3) * 15}deg, ${from}, ${to})` }}
    />
  );
}
