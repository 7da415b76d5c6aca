"""A scripted team, for `/team "<task>"`."""

import json

from seed_agents.protocol import actions as a
from tests.support.delegation import calling, converse, opening_of
from tests.support.model_server import ToolCall

LOOK = calling(ToolCall("read", {"address": "~/memory/"}))
MEMBERS = "explorer architect executor test-engineer verifier critic"


async def command(client, text, **fields):
    return await client.send(a.RunCommand(text=text, **fields))


def task(name, *files, after=()):
    return {"id": name, "title": f"Write {name}", "brief": f"Do {name}", "files": files, "dependsOn": after}


def plan_of(*tasks):
    return f"Here it is:\n```json\n{json.dumps({'tasks': tasks})}\n```"


def part(name):
    """How the brief of a planned task starts."""
    return f"Implement your part of the team's task below.\n<part>\nDo {name}"


def writing(path, content):
    return calling(ToolCall("write", {"address": f"~/memory/{path}", "content": content}))


def script_team(model, changes=None):
    usual = {
        "Explore": ["The notes are empty."],
        "Plan": [plan_of(task("soil", "soil.md"), task("sun", "sun.md"))],
        part("soil"): [writing("soil.md", "Pears like loam."), "Wrote soil.md."],
        part("sun"): [writing("sun.md", "Six hours a day."), "Wrote sun.md."],
        "Implement": ["Done."],
        "Test": [LOOK, "Both files open.\nTESTS: PASS"],
        "Verify": [LOOK, "Each part is covered.\n**VERIFY: pass**"],
        "Review": [LOOK, "Clear and short.\nVERDICT: APPROVE"],
        "": ["OK."],
    }
    converse(model, usual | (changes or {}))


def briefs_in(model):
    """Of each request that began a session, in order."""
    first = (each for each in model.turns if not any(it["role"] == "assistant" for it in each.messages))
    return [opening_of(request) for request in first]


def steps_of(run):
    return {step.id: step.status for step in run.plan.steps}
