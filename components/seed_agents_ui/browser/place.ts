/**
 * What a transcript holds of a conversation, handed on if it is put up again at once. Reflex rebuilds the
 * page when a new socket opens before the old one is seen to close, as happens on changing networks.
 */
import { useEffect, useState } from "react";
import type { CacheSnapshot } from "virtua";
import { RowStore } from "./row_store";
import { News } from "./transcript_news";

const KEPT_MS = 5000;

export class Place {
  readonly store = new RowStore();
  readonly news = new News();
  /** Which `<details>` of each row are open. A row that scrolls out of view loses its elements. */
  readonly opened = new Map<string, boolean[]>();
  following = true;
  scrollTop = 0;
  /** The linked row that was scrolled to, which happens once. */
  revealed = "";
  rowSizes?: CacheSnapshot;
}

const left = new Map<string, Place>();

export function usePlace(conversation: string) {
  const [place] = useState(() => left.get(conversation) ?? new Place());
  useEffect(() => {
    left.delete(conversation);
    return () => {
      left.set(conversation, place);
      setTimeout(() => left.get(conversation) === place && left.delete(conversation), KEPT_MS);
    };
  }, [conversation, place]);
  return place;
}
