"""What a pipeline says when it is over."""

from seed_agents.server.teams.command_log import escaped
from seed_agents.server.teams.pipeline.flow import Entry, Flow, outcome_of
from seed_agents.server.teams.pipeline.results import NO_EVIDENCE, cut, handoff

_LONGEST_LINE = 400


def report(flow: Flow) -> str:
    """In markdown."""
    ending = "did not finish" if flow.unfinished() else "finished"
    lines = [f"The team **{escaped(flow.order.team)}** {ending} the task.", "", *map(_line, flow.entries)]
    if "verify" not in flow.order.owners and any(entry.job.step == "implement" for entry in flow.entries):
        lines += ["", "The team has no verifier, so the result was not verified."]
    return "\n".join(lines)


def _line(entry: Entry) -> str:
    said = [line.removeprefix("- ") for line in handoff(entry.result).splitlines()]
    if entry.verdict == NO_EVIDENCE:
        said.insert(0, "It gave no verdict, or approved without using a tool.")
    elif entry.verdict:
        said = [line for line in said if not line.rstrip(" *_`.").upper().endswith(entry.verdict)]
    words = escaped(cut(("; " if entry.job.step == "plan" else " ").join(said), _LONGEST_LINE))
    outcome = outcome_of(entry).replace("_", " ").lower()
    return f"- **{escaped(entry.job.title)}**: {outcome if entry.ok else f'**{outcome}**'}. {words}".rstrip()
