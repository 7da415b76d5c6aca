"""The views of the verbs that hand on, finish or describe work."""

from seed_agents.state.transcript.fields import Fields, in_brief
from seed_agents.state.transcript.tools.view import Call, View, code, data, error, item, listing, note, prose
from seed_agents.state.wording import dotted
from seed_agents_ui.parts import Part

_ENDINGS = {"failed": "failed", "canceled": "interrupted"}
_OUTCOMES = {"succeeded": "Done", "canceled": "Canceled", "detached": "Left running"}


def delegate(call: Call) -> View:
    asked, output = call.input, call.output
    status, child = output.text("status"), call.links.session(output.text("sessionId"))
    return View(
        asked.text("title", "brief") or ("A script" if asked.text("script") else ""),
        [
            prose("Brief", asked.text("brief")),
            code("Script", asked.text("script"), "javascript"),
            data("Input", asked.get("input")),
            _result(output.map("output")),
            error(output.text("error") or output.map("error").text("message")),
        ],
        outcome=_OUTCOMES.get(status, ""),
        href=child,
        status=_ENDINGS.get(status, ""),
    )


def return_result(call: Call) -> View:
    return View(call.input.text("summary", "text") or in_brief(call.input.raw), [_result(call.input)])


def status(call: Call) -> View:
    title, description = call.input.text("title"), call.input.text("description")
    facts = [
        item(name, detail=text) for name, text in (("Title", title), ("Description", description)) if text
    ]
    return View(
        dotted(title, description),
        [listing("", facts), note(call.output.text("summary"))],
    )


def continue_session(call: Call) -> View:
    handoff = call.input.map("handoff")
    return View(
        call.output.text("title") or call.input.text("title"),
        [prose("Purpose", handoff.text("purpose")), prose("Current request", handoff.text("currentRequest"))],
        href=call.links.session(call.output.text("successorSessionId")),
    )


def _result(result: Fields) -> Part | None:
    match result.raw:
        case {"text": str(text), **rest} if not rest:
            return prose("Result", text)
    return data("Result", result.raw)
