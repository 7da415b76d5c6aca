/** Brings the row that a link names into view. The server may need several patches to reach back to it. */

import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { type RefObject, useEffect, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { useAsking } from "./asking";
import type { Place } from "./place";
import type { Outline } from "./row_store";

const SPACE_ABOVE_PX = 72;

interface Props {
  eventId: string;
  outline: Outline;
  place: Place;
  list: RefObject<VirtualizerHandle | null>;
  onFind: (eventId: string) => void;
}

export const answerTo = (eventId: string, { found }: Outline) =>
  found?.event_id === eventId ? found : undefined;

export function LinkedRow({ eventId, outline, place, list, onFind }: Props) {
  const answer = answerTo(eventId, outline);
  const [dismissed, setDismissed] = useState<typeof answer>();
  const seeking = eventId && outline.loaded && !answer ? `${eventId} from ${outline.keys[0]}` : "";
  useAsking(seeking, () => onFind(eventId));

  useEffect(() => {
    const key = answer?.key ?? "";
    if (place.revealed === key) return;
    place.revealed = key;
    if (!key) return;
    place.following = false;
    list.current?.scrollToIndex(place.store.outline.keys.indexOf(key), { offset: -SPACE_ABOVE_PX });
  }, [answer, place, list]);

  if (seeking) {
    return (
      <div role="status" className="sa-transcript-link" data-seeking>
        Finding the linked message…
      </div>
    );
  }
  if (!answer || answer.key || dismissed === answer) return null;
  return (
    <div role="alert" className="sa-transcript-link">
      The linked message is not in this chat.
      <button
        type="button"
        className="sa-icon-button sa-small"
        aria-label="Dismiss"
        onClick={() => setDismissed(answer)}
      >
        <Cross size={14} />
      </button>
    </div>
  );
}
