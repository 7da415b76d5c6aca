"""A call and its result into a tool row. The registry gives its label, icon and colour; a view, the rest."""

from collections.abc import Callable
from dataclasses import replace

from seed_agents.protocol.events import ToolCall, ToolResult
from seed_agents.protocol.tools import TOOLS, Tool
from seed_agents.state.transcript.fields import Fields, one_line
from seed_agents.state.transcript.links import Links
from seed_agents.state.transcript.tools import addresses, callables, seed, work
from seed_agents.state.transcript.tools.view import Call, View, data, error, note
from seed_agents_ui.tool_use import ToolUse

VIEWS: dict[str, Callable[[Call], View]] = {
    "read": lambda call: seed.read(call) or addresses.read(call),
    "write": lambda call: seed.write(call) or addresses.write(call),
    "execute": callables.execute,
    "search": seed.found,
    "query": seed.found,
    "attributes": seed.attributes,
    "web_search": callables.search,
    "delegate": work.delegate,
    "return_result": work.return_result,
    "status": work.status,
    "continue_session": work.continue_session,
}
"""By the name of the tool. Any other gets `callables.any_tool`."""

ICONS = sorted({tool.icon for tool in TOOLS.values()})


def tool_use(call: ToolCall, result: ToolResult | None, *, links: Links, abandoned: bool = False) -> ToolUse:
    """A call is `abandoned` when it has no result and its turn is over."""
    name, given, reason = _unwrap(call)
    output = Fields(result and result.output)
    show = callables.contract_miss if _misses_contract(output) else VIEWS.get(name, callables.any_tool)
    view = show(Call(given, output, links))
    parts = [part for part in view.parts if part]

    if result is None:
        status = "interrupted" if abandoned else "running"
        ending = note("The turn ended before this gave a result." if abandoned else "")
    elif result.meta and result.meta.interrupted:
        status, ending = "interrupted", note(result.error or "")
    elif result.meta and result.meta.approval and result.meta.approval.status == "denied":
        status, ending = "interrupted", note(result.error or "")
        view = replace(view, outcome="Denied")
    elif result.error is not None:
        status, ending = "failed", error(result.error)
    else:
        status, ending = view.status or "done", None
    if not (parts or view.subject):
        parts = [data("Input", given.raw), data("Output", output.raw)]

    tool = TOOLS.get(name) or Tool(name, name, "", {})
    return ToolUse(
        name=one_line(name),
        label=view.label or one_line(tool.label) or "Unnamed tool",
        kind=tool.kind,
        icon=tool.icon,
        subject=one_line(view.subject if name in VIEWS and view.subject else reason or view.subject),
        status=status,
        outcome=view.outcome,
        href=view.href,
        by_person=call.actor == "user",
        parts=[part for part in (*parts, ending) if part],
    )


def _unwrap(call: ToolCall) -> tuple[str, Fields, str]:
    """The tool that ran, its input, and the reason that `call` was given."""
    given = Fields(call.input)
    if call.name == "call" and (name := given.text("tool").strip()):
        return name, given.map("input"), given.text("description")
    return call.name, given, ""


def _misses_contract(output: Fields) -> bool:
    return "validationErrors" in output and "contract" in output
