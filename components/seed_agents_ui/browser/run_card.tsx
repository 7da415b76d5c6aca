/** What a run card does with no round trip: its folds, and lists that redraw only what changed. */
import { memo, type ReactNode } from "react";
import { useStored, write } from "./stored";

interface KeptProps {
  name: string;
  draw: (value: string, toggle: (value: string) => void) => ReactNode;
}

/** A choice that follows its card into the transcript, and lasts through scrolling and reloads. */
export function Kept({ name, draw }: KeptProps) {
  const key = `sa-run:${name}`;
  const chosen = useStored(key);
  return draw(chosen, (value) => write(key, value === chosen ? "" : value));
}

interface Keyed {
  key: string;
}

type Draw = (item: Keyed) => ReactNode;

const Item = memo(
  ({ item, draw }: { item: Keyed; draw: Draw }) => draw(item),
  (before, after) => before.item === after.item,
);

/** Draws again only the items that changed. */
export const Each = ({ items, draw }: { items: Keyed[]; draw: Draw }) =>
  items.map((item) => <Item key={item.key} item={item} draw={draw} />);
