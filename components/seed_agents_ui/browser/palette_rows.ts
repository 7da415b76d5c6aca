/** What the palette lists: the page's commands, the agents and chats that it has, and those found for it. */

export type Mode = "all" | "agents" | "chat" | "recipient";

export interface Place {
  label: string;
  href: string;
  detail: string;
  /** Of an agent's avatar. */
  color?: string;
  agent?: string;
  at?: number;
  pieces?: { text: string; marked: boolean }[];
}

interface Found {
  asked: string;
  agents: Place[];
  chats: Place[];
  messages: Place[];
  pages: Place[];
  search_href: string;
  note: string;
  is_complete: boolean;
}

export interface Sources {
  agents: { name: string; href: string; color: string; server_label: string; can_chat: boolean }[];
  chats: { title: string; href: string; agent_name: string; updated_at: number }[];
  found: Found;
  onFind(asked: string, query: string, mode: Mode): void;
  onRecipient(href: string): void;
}

export interface Row extends Partial<Place> {
  label: string;
  key: string;
  group: string;
  control?: HTMLElement;
}

const RECENT_CHATS = 5;
const MOST_OF_A_KIND = 6;
const COMMAND_GROUPS = ["This chat", "This page", "Actions", "Go to", "Preferences"];

const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text: string) => fold(text).split(/\s+/).filter(Boolean);

/** Lower is better: the whole label, then its start, then anywhere. */
function rank(label: string, query: string) {
  const [text, wanted] = [fold(label), wordsOf(query).join(" ")];
  return text === wanted ? 0 : text.startsWith(wanted) ? 1 : 2;
}

const bestFirst = (rows: Row[], query: string) =>
  query ? rows.toSorted((a, b) => rank(a.label, query) - rank(b.label, query)) : rows;

function commandRows(controls: HTMLElement[], query: string): Row[] {
  const rows = controls.flatMap((control) => {
    const { command: label = "", commandGroup: group = "", commandWords = "" } = control.dataset;
    const words = wordsOf(`${label} ${commandWords}`);
    const matches = wordsOf(query).every((typed) => words.some((word) => word.startsWith(typed)));
    return group && matches ? [{ key: label, label, group, control }] : [];
  });
  rows.sort((a, b) => COMMAND_GROUPS.indexOf(a.group) - COMMAND_GROUPS.indexOf(b.group));
  return query ? bestFirst(rows, query).map((row) => ({ ...row, group: "Commands" })) : rows;
}

const asRows = (group: string, places: Place[] = []): Row[] =>
  places.map((place) => ({ ...place, group, key: `${group} ${place.href}` }));

/** Those of `known` that match keep their places when `found` arrives, unless it holds a better match. */
function merged(group: string, known: Place[], found: Place[] | undefined, query: string) {
  const words = wordsOf(query);
  const matching = known.filter(({ label }) => words.every((word) => fold(label).includes(word)));
  const first = matching.slice(0, MOST_OF_A_KIND);
  const others = found?.filter(({ href }) => !first.some((each) => each.href === href)) ?? [];
  return bestFirst(asRows(group, [...first, ...others]), query).slice(0, MOST_OF_A_KIND);
}

export function rowsFor(
  mode: Mode,
  query: string,
  controls: HTMLElement[],
  known: Pick<Sources, "agents" | "chats">,
  found?: Found,
): Row[] {
  const agents = known.agents
    .filter((each) => each.can_chat || mode === "all" || mode === "agents")
    .map(({ name, href, color, server_label }) => ({
      label: name,
      href,
      color,
      agent: name,
      detail: server_label,
    }));
  if (mode !== "all") return found ? asRows("Agents", found.agents) : merged("Agents", agents, [], query);

  const chats = known.chats.map(({ title, href, agent_name, updated_at }) => ({
    label: title,
    href,
    detail: agent_name,
    at: updated_at,
  }));
  const commands = commandRows(controls, query);
  if (!query) {
    const elsewhere = chats.filter(({ href }) => !href.startsWith(`${location.pathname}?`));
    const recent = asRows("Recent chats", elsewhere.slice(0, RECENT_CHATS));
    const ofChat = commands.filter(({ group }) => group === "This chat");
    return [...ofChat, ...recent, ...commands.slice(ofChat.length)];
  }
  const everything = {
    label: `Search all messages for “${query}”`,
    href: found?.search_href ?? "",
    detail: "",
  };
  return [
    ...commands,
    ...merged("Agents", agents, found?.agents, query),
    ...merged("Chats", chats, found?.chats, query),
    ...asRows("Messages", found?.messages),
    ...asRows("Agent pages", found?.pages),
    ...asRows("Search", everything.href ? [everything] : []),
  ];
}
