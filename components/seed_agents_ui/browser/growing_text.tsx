import { memo, useLayoutEffect, useRef } from "react";

/** React replaces a text node's whole value, which drops a selection in it. This changes only the end. */
export const GrowingText = memo(({ text, className }: { text: string; className?: string }) => {
  const span = useRef<HTMLSpanElement>(null);
  const first = useRef(text);

  useLayoutEffect(() => {
    const node = span.current?.firstChild;
    if (!(node instanceof Text)) {
      span.current?.replaceChildren(text);
      return;
    }
    const shown = node.data;
    if (shown === text) return;
    let same = text.startsWith(shown) ? shown.length : 0;
    while (same < shown.length && shown[same] === text[same]) same++;
    node.replaceData(same, shown.length - same, text.slice(same));
  }, [text]);

  return (
    <span ref={span} className={className}>
      {first.current}
    </span>
  );
});
