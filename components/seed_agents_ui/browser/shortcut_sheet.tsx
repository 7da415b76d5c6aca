import Cross from "lucide-react/dist/esm/icons/x.mjs";
import { KeyCaps } from "./key_caps";
import { Modal } from "./modal";
import { LETTERS_OFF, SHORTCUTS } from "./shortcuts";
import { useStored, write } from "./stored";
import "./shortcut_sheet.css";

export function ShortcutSheet({ onClose }: { onClose(): void }) {
  const lettersOff = Boolean(useStored(LETTERS_OFF));
  const hasSidebar = document.querySelector(".sa-sidebar");
  const shown = SHORTCUTS.filter(({ siteOnly }) => hasSidebar || !siteOnly);
  return (
    <Modal className="sa-palette sa-shortcuts" aria-label="Keyboard shortcuts" onClose={onClose}>
      <header>
        <h2>Keyboard shortcuts</h2>
        <button type="button" className="sa-icon-button" aria-label="Close" onClick={onClose}>
          <Cross size={16} />
        </button>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: on a small screen it scrolls */}
      <section tabIndex={0} aria-label="Shortcuts">
        {[...new Set(shown.map(({ group }) => group))].map((group) => (
          <div key={group}>
            <h3>{group}</h3>
            <dl>
              {shown
                .filter((each) => each.group === group)
                .map((each) => (
                  <div key={each.name}>
                    <dt>{each.name}</dt>
                    <dd>
                      <KeyCaps of={each} />
                    </dd>
                  </div>
                ))}
            </dl>
          </div>
        ))}
      </section>
      <label>
        <input
          type="checkbox"
          checked={!lettersOff}
          onChange={() => write(LETTERS_OFF, lettersOff ? "" : "yes")}
        />
        Use single keys as shortcuts when I am not typing
      </label>
    </Modal>
  );
}
