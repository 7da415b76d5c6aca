"""What the scripted model says on the tour, by the start of each chat's first message."""

from tests.support.delegation import calling, delegate
from tests.support.model_server import HttpError, ToolCall
from tests.support.run_page import scripted
from tests.support.tool_calls import read, write

BRIEF = """# Docs search

- About 4,000 pages, in English and Japanese
- No new service to run, if we can help it
"""

CHOICE = """## Use Postgres full-text search

It meets the brief, and it is the only option with **nothing new to run**.

| Option | Typos | Japanese | To operate |
|---|---|---|---|
| Postgres | With `pg_trgm` | With an extension | Already there |
| A search server | Built in | Built in | One more service |

Start with an index on `pages`, and look again if readers need typo tolerance.
"""

NOTES = r"""# Version 2.4

This release makes **imports resumable**, and fixes two faults in the scheduler.

## Upgrading

1. Back up the database.
2. Run the migration, and then [check the status page](https://example.com/status).

```python
# Picks up where the last import stopped.
async def resume(job: Import, retries: int = 3) -> str:
    for batch in job.batches[job.done :]:
        await store(batch, retries=retries)
    return f"Imported {job.name}"
```

```diff
- timeout = 30
+ timeout = 120
```

> Waits between retries now grow as $2^n$ seconds.

- [x] Changelog
- [ ] Announcement
"""


def _plan(title, **statuses):
    steps = [
        {"id": name, "label": name.replace("_", " ").capitalize(), "status": status}
        for name, status in statuses.items()
    ]
    return ToolCall("plan", {"title": title, "steps": steps})


def _search_plan(compare, recommend):
    return _plan(
        "Choose a search backend", read_the_brief="done", compare_the_options=compare, recommend_one=recommend
    )


_SIGN_OFF = """ctx.log("Staging is healthy");
return await ctx.waitForEvent({signal: "go"}, {label: "Roll out to production?"})"""
_HANDOFF = {
    "purpose": "Keep the support queue short.",
    "currentRequest": "Start on this week's tickets.",
    "decisions": ["Billing questions come first"],
}
_MOVE = {
    "reason": "refocus",
    "title": "This week’s tickets",
    "description": "A new week.",
    "handoff": _HANDOFF,
}

CONVERSATIONS = {
    "Which search backend": [
        calling(
            _search_plan("running", "pending"),
            delegate("Assess Postgres.", title="Postgres full-text search"),
            delegate("Assess a search server.", title="A separate search server"),
        ),
        calling(_search_plan("done", "done")),
        CHOICE,
    ],
    "Assess Postgres": [calling(read("~/memory/briefs/search.md")), "It fits, with one extension."],
    "Assess a search server": ["It fits, but it is one more service to run."],
    "Draft the release notes": [
        calling(
            read("~/memory/checklist.md"),
            read("~/memory/changes/2.4.md"),
            reasoning="The checklist says what the notes must cover.",
        ),
        NOTES,
    ],
    "Roll out": [
        calling(
            _plan("Roll out 2.4", deploy_to_staging="done", get_a_sign_off="running", announce_it="pending"),
            scripted(_SIGN_OFF, title="Staged rollout"),
        )
    ],
    "Save a reply": [calling(write("~/memory/replies/refunds.md", "Refunds take five working days."))],
    "Summarise": [HttpError(400, "The request is longer than this model’s context.")],
    "Close last week": [calling(ToolCall("continue_session", _MOVE))],
    "Check the failed build": ["The build failed on a timeout, and passed when it was run again."],
    "Review": ["The notes are clear. Say how long the migration takes."],
    "": ["Three tickets are open. The oldest is about an invoice."],
}
