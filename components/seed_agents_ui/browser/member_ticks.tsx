import { useState } from "react";

/** A ticked member stays in view whatever the filter, so that nobody joins a team unseen. */
export function MemberTicks({ names, prefix }: { names: string[]; prefix: string }) {
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/);
  const matching = new Set(names.filter((name) => words.every((word) => name.includes(word))));
  return (
    <>
      <input
        type="search"
        className="sa-control sa-ticks-filter"
        aria-label="Filter members"
        placeholder="Filter members…"
        spellCheck={false}
        onChange={({ target }) => setFilter(target.value)}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        ref={(field) => {
          const [form, clear] = [field?.form, () => setFilter("")];
          form?.addEventListener("reset", clear);
          return () => form?.removeEventListener("reset", clear);
        }}
      />
      {/* biome-ignore lint/a11y/useSemanticElements: it scrolls as a grid */}
      <div role="group" aria-label="Members" className="sa-ticks">
        {names.map((name) => (
          <label key={name} data-matches={matching.has(name)}>
            <input type="checkbox" name={prefix + name} />
            {name}
          </label>
        ))}
      </div>
      {filter && !matching.size && <small role="status">No agent or role has that name.</small>}
    </>
  );
}
