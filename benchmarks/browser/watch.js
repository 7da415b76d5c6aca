// Runs in each page before its own scripts. It logs "painted mark <time>" once the mark is on the screen.

// Only what changed is searched, so that watching costs the same on a page of any size.
const MARK = "FINI";
const inView = new IntersectionObserver((entries) => {
  if (entries.some((entry) => entry.isIntersecting)) console.debug(`painted mark ${Date.now()}`);
});
function findMark(node) {
  if (!node.textContent.includes(MARK)) return;
  if (node.nodeType !== Node.TEXT_NODE) node.childNodes.forEach(findMark);
  else if (node.parentElement) inView.observe(node.parentElement);
}
new MutationObserver((changes) => {
  for (const { type, target, addedNodes } of changes) {
    if (type === "characterData") findMark(target);
    else addedNodes.forEach(findMark);
  }
}).observe(document, { subtree: true, childList: true, characterData: true });

globalThis.forgetMarks = () => inView.disconnect();

/** Resolves to the milliseconds from the next click or paste to the first paint that has each selector. */
globalThis.timeNextInput = (selectors) => {
  const input = new Promise((resolve) => {
    for (const type of ["click", "paste"]) addEventListener(type, resolve, { capture: true, once: true });
  });
  const painted = async (selector) => {
    const { timeStamp } = await input;
    return new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`Never painted: ${selector}`)), 25_000);
      const look = () =>
        document.querySelector(selector)
          ? setTimeout(() => resolve(performance.now() - timeStamp))
          : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
  };
  globalThis.timings = Promise.all(selectors.map(painted));
};
