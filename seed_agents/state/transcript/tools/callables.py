"""The views of the tools that `call` reaches, and of any tool that has none of its own."""

from seed_agents.state.transcript.fields import as_text, in_brief
from seed_agents.state.transcript.links import host_of
from seed_agents.state.transcript.tools.view import (
    Call,
    View,
    changed_files,
    code,
    data,
    error,
    item,
    listing,
    note,
    prose,
    tally,
)
from seed_agents.state.wording import dotted, duration
from seed_agents_ui.parts import Part

_RUNTIMES = {"python": ("Python", "python"), "ts": ("TypeScript", "typescript"), "shell": ("Shell", "bash")}
_SUBJECT_FIELDS = ("description", "address", "query", "q", "title", "name", "url", "path")


def execute(call: Call) -> View:
    output, source = call.output, call.input.text("code")
    name, language = _RUNTIMES.get(call.input.text("runtime"), ("Code", ""))
    exit_code, took = output.number("exitCode"), output.number("durationMs")
    failed = output.get("success") is False or bool(exit_code)
    printed = [code("Output", output.text("stdout")), code("Error output", output.text("stderr"))]
    facts = [
        "" if exit_code is None else f"Exit {exit_code}",
        "" if failed or took is None else duration(took),
    ]
    ending = output.text("summary") if failed or output.get("truncated") else ""
    return View(
        call.input.text("description") or source.strip().partition("\n")[0],
        [
            code(name, source, language),
            *printed,
            changed_files(call),
            note(ending or ("It printed nothing." if output.raw and not any(printed) else "")),
        ],
        outcome=dotted(*facts),
        status="failed" if failed else "",
    )


def search(call: Call) -> View:
    hits = [
        item(hit.text("title", "url"), call.links.outside(url), host_of(url), hit.text("snippet"))
        for hit in call.output.each("results")
        if (url := hit.text("url"))
    ]
    answered = "results" in call.output
    return View(
        call.input.text("query"),
        [
            listing("", hits) or note("Nothing was found." if answered else ""),
            note("Some search engines did not answer." if call.output.get("partial") else ""),
        ],
        outcome=tally(hits, "result") if answered else "",
    )


def contract_miss(call: Call) -> View:
    """The tool did not run: its input was wrong, and the result says what it takes."""
    problems = [as_text(problem.raw, 400) for problem in call.output.each("validationErrors")]
    return View(
        call.input.text(*_SUBJECT_FIELDS),
        [
            error("\n".join(problems) or call.output.text("summary")),
            data("Input", call.input.raw),
            data("Contract", call.output.get("contract")),
        ],
        outcome="Wrong input",
        status="failed",
    )


def _attached(call: Call) -> Part | None:
    files = [
        item(it.text("name"), call.links.attachment(it.text("id"))) for it in call.output.each("attachments")
    ]
    return Part("downloads", text="Files", listed=files) if files else None


def any_tool(call: Call) -> View:
    """Knows the results of an agent's own tools and of MCP tools, and shows any other as it is."""
    output = call.output
    known = [
        data("Result", output.get("result")),
        code("Output", output.text("text")) or prose("Output", output.text("markdown")),
        _attached(call),
        code("Logs", output.text("logs")),
        changed_files(call),
    ]
    took = output.number("durationMs")
    return View(
        call.input.text(*_SUBJECT_FIELDS) or in_brief(call.input.raw),
        [data("Input", call.input.raw), *(known if any(known) else [data("Output", output.raw)])],
        outcome="" if took is None else duration(took),
    )
