import type { KeyboardEvent } from "react";

/** Safari ends a composition before the key that ended it arrives; only its code, 229, gives it away. */
export const belongsToInputMethod = (event: KeyboardEvent) =>
  event.nativeEvent.isComposing || event.keyCode === 229;
