"""What a model reads at `~/tools/write/scripts`."""

GUIDE = """\
The `script` of `delegate` is JavaScript that coordinates tools and subagents:

export default async function (input, ctx) {
  const notes = await ctx.step('Research', () => ctx.parallel(input.topics.map(
    (topic) => () => ctx.delegate({title: topic, brief: `Summarise ${topic}.`}))))
  const reply = await ctx.waitForEvent({signal: 'approve'}, {label: 'Save?', timeoutMs: ctx.hours(8)})
  const content = notes.map((note) => note.text).join('\\n')
  if (reply) await ctx.call('write', {address: '~/memory/notes.md', content})
  return {saved: Boolean(reply)}
}

Await each of these:
- ctx.call(tool, input, {description}): `read`, `write` or a callable tool. A file's text is in \
`content`, a web page's in `markdown`. Throws an error with `code` and `retryable`.
- ctx.delegate({title, brief, agentId?, output?, tools?}): a subagent's {text}, or an object that fits the \
schema in `output`. Throws if it fails. Start up to 500; they take turns.
- ctx.parallel(functions), ctx.parallelSettled(functions): like Promise.all and allSettled, for functions.
- ctx.sleep(ms), with ctx.minutes(n) and ctx.hours(n). Long sleeps cost nothing.
- ctx.waitForEvent({signal}, {label, timeoutMs}): asks the person, showing `label`. Gives {signal, payload}, \
or null on timeout. With {eventType: 'comment' or 'doc-update', resource, author} it waits for Seed activity.
- ctx.step(label, fn) shows work on a checklist; ctx.plan({title, steps: [labels]}) lists the steps ahead.
- ctx.now() in milliseconds; ctx.log(level, message, data); ctx.progress({fraction, label}).
- ctx.continueAsNew(state): starts over with `state` as the input and an empty journal.

After a wait or a restart the script runs again from the top, and finished calls return what they returned \
before. If a restart cuts off a call that is not safe to repeat, such as `execute`, it throws with the code \
`interrupted`, and may have taken effect. There is no Date, Math.random, setTimeout, fetch or import. Values \
are JSON. Subagents still working when the script returns are cancelled. Limits: 2 s of computing between \
calls, 64 MiB of memory, about 2,500 calls, a 1 MiB result."""
