/** What goes before the tab's title. */
export const MARKS = { waiting: "● Needs you · ", failed: "✕ Failed · ", done: "✓ Done · " };

export function withoutMark(title: string) {
  return title.slice(Object.values(MARKS).find((mark) => title.startsWith(mark))?.length);
}
