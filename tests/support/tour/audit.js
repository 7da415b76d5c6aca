/** Runs in the page, after axe-core. Each check answers with a list of what is wrong. */
(() => {
  const OVERLAYS = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [data-drawer=open] > nav";
  const SCROLLS_SIDEWAYS = "pre, input, textarea, select, .sa-tab-bar, .sa-table, .cm-scroller, .katex *";
  const describe = (element) => element.cloneNode().outerHTML.slice(0, 160);

  const sidebars = new Set();

  /** The page beneath an overlay has a stop of its own, and many stops have the very same sidebar. */
  function unseenPart() {
    const overlay = [...document.querySelectorAll(OVERLAYS)].at(-1);
    if (overlay) return overlay;
    const sidebar = document.querySelector(".sa-sidebar");
    const look = [document.documentElement.className, innerWidth, sidebar?.outerHTML].join();
    const exclude = sidebar && sidebars.has(look) ? [sidebar] : [];
    sidebars.add(look);
    return { exclude };
  }

  async function findings(rules) {
    const options = { resultTypes: ["violations"], selectors: false, preload: false, runOnly: rules ?? undefined };
    const { violations } = await axe.run(unseenPart(), options);
    return violations.flatMap(({ id, impact, nodes }) =>
      nodes.map((node) => ({ impact, rule: id, text: `${node.html.slice(0, 160)} ${node.failureSummary}` })),
    );
  }

  function isCutOff(element) {
    if (element.clientWidth <= 1 || element.scrollWidth <= element.clientWidth + 1) return false;
    const { overflowX, textOverflow } = getComputedStyle(element);
    const clips = overflowX !== "visible" || element === document.documentElement;
    return clips && textOverflow !== "ellipsis" && !element.matches(SCROLLS_SIDEWAYS);
  }

  function isOffScreen(element) {
    const { left, right } = element.getBoundingClientRect();
    return left < -1 || right > innerWidth + 1;
  }

  const overflowing = () =>
    [
      ...[...document.querySelectorAll("*")].filter(isCutOff),
      ...[...document.querySelectorAll(OVERLAYS)].filter(isOffScreen),
    ].map(describe);

  /** What would go on moving for as long as it shows. */
  const moving = () =>
    document
      .getAnimations()
      .filter(({ effect }) => effect.getComputedTiming().iterations === Number.POSITIVE_INFINITY)
      .map(({ effect }) => describe(effect.target));

  globalThis.audit = { findings, overflowing, moving };
})();
