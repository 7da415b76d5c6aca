import { useEffect, useState } from "react";

/** Makes a hook that loads a module when first needed. Until then, or if it fails, it gives undefined. */
export function lazyModule<Module>(load: () => Promise<Module>) {
  let loaded: Module | undefined;
  return function useModule(needed: boolean) {
    const [module, setModule] = useState(loaded);
    useEffect(() => {
      if (!needed || module) return;
      load().then((result) => {
        loaded = result;
        setModule(result);
      }, console.warn);
    }, [needed, module]);
    return module;
  };
}
