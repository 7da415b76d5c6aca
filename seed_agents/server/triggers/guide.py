"""What a model reads at `~/tools/write/triggers`."""

GUIDE = """\
A trigger sets you to work when nobody is chatting. Write JSON to `~/triggers/<name>`:
{"source": {"type": "schedule", "schedule": {"kind": "weekly", "daysOfWeek": [1, 4], "timeOfDay": "08:15", \
"timezone": "Europe/Berlin"}}, "prompt": "Go through ~/memory/todo.md and report what is overdue."}
The chat that it starts knows nothing of this one, so make the prompt complete.

`source` is one of:
- {"type": "schedule", "schedule": …}: weekly as above (Sunday is 0), {"kind": "interval", "every": 30, \
"unit": "minutes" or "hours"}, or {"kind": "once", "runAt": "2030-05-17T09:00+02:00"}. Reading \
`~/triggers/` tells you the time now.
- {"type": "webhook"}: a person copies its URL from your Triggers tab.
- {"type": "run-completed", "status"?: "succeeded", "failed" or "canceled", "titleMatch"?}: your own runs.
- {"type": "user-mention", "mentionedAccounts": […], "resourcePrefix"?}
- {"type": "document-comment", "resource": "hm://…", "author"?}
- {"type": "site-update", "resourcePrefix": "hm://…", "eventTypes"?: ["doc-update", "comment"]}

Without a `continuation` it starts a chat. The others need no prompt:
- {"kind": "tool", "tool": "write", "input": {…}}: one call. A string that is exactly "$event" or \
"$event.<path>" is replaced by that part of the event.
- {"kind": "script", "script": "export default async function ({event, input}, ctx) {…}", "input"?}
- {"kind": "wake", "signal": "…", "runId"?, "payload"?}: answers a script's ctx.waitForEvent.
Add "onFailure": "thread" to a tool or script to be given a chat when it fails.

Writing again changes only the fields that you give, such as {"enabled": false}. `options.delete` removes it.\
"""
