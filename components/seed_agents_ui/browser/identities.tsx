import type { ComponentProps } from "react";
import { Attempt, post } from "./requests";

const PLAIN_HTTP = "This page came over plain HTTP, where others could read a key. Use its https address.";

type Props = ComponentProps<"form"> & { action: string; holdsSecret?: boolean; onDone?(): void };

/** Posts its fields straight to `action`, so they never pass through Reflex state. */
export function PostedForm({ holdsSecret, onDone, ...form }: Props) {
  async function run(fields: FormData) {
    if (holdsSecret && !isSecureContext) throw new Error(PLAIN_HTTP);
    await post(form.action, fields);
    onDone?.();
  }
  return <Attempt {...form} autoComplete="off" run={run} />;
}
