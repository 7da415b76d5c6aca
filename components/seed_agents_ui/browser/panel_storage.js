// Runs before Reflex, which crashes where a browser denies storage to frames. The panel's sessionStorage gets
// a prefix, because a frame shares it with a page of the same origin, and Reflex keeps a tab's token there.
(panel) => {
  if (parent === window || !`${location.pathname}/`.startsWith(`${panel}/`)) return;
  for (const name of ["localStorage", "sessionStorage"]) {
    let store;
    try {
      store = window[name];
      store.length;
      if (name === "localStorage") continue;
    } catch {
      const held = new Map();
      store = {
        getItem: (key) => held.get(key) ?? null,
        setItem: (key, value) => held.set(key, String(value)),
        removeItem: (key) => held.delete(key),
      };
    }
    const own =
      (method) =>
      (key, ...rest) =>
        store[method](`sa-panel:${key}`, ...rest);
    const value = { getItem: own("getItem"), setItem: own("setItem"), removeItem: own("removeItem") };
    Object.defineProperty(window, name, { value });
  }
};
