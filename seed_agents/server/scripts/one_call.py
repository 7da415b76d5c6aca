"""A trigger's tool call. As a script it is journaled, outlasts a restart and is among the agent's runs."""

ONE_CALL = """\
export default async function ({tool, input}, ctx) {
  const output = await ctx.call(tool, input);
  if (tool === "execute" && output.success === false) {
    throw new Error(`${output.summary} ${output.stderr.slice(-500)}`);
  }
  return output;
}"""
