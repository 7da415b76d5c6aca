"""An agent's own tools, and the editor for one."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.shell import item, item_list
from seed_agents_ui.tools.lines import Line, chip, controls, help_note, nothing_yet, titled
from seed_agents_ui.tools.views import CustomToolView, ToolForm

FIELDS = ("name", "runtime", "summary", "description", "source", "input", "output")
_LONGEST_FIELD = 270_000
"""Over what a server takes, so that it can say so, and under what would close the page's socket."""
_SOURCE = 'def main(input):\n    return {"words": len(input["text"].split())}'
_INPUT = '{\n  "type": "object",\n  "properties": {"text": {"type": "string"}},\n  "required": ["text"]\n}'


def custom_tools(
    tools: rx.Var[Sequence[CustomToolView]], *, can_write: Any, on_info: Any, on_edit: Any, on_delete: Any
) -> rx.Component:
    """Each handler receives a tool's name."""

    def row(tool: Any) -> rx.Component:
        delete = forms.confirm_button(
            "trash-2",
            "Delete",
            tool.name,
            "Its source is deleted for good, and the agent can no longer call it.",
            on_delete(tool.name),
        )
        edit = icon_button("pencil", f"Edit {tool.name}", **forms.opens(on_edit(tool.name)))
        return Line.create(
            item(
                rx.icon("square-function", size=16),
                titled(rx.el.code(tool.name), chip(tool.runtime), chip(tool.caveat.chip, "amber")),
                tool.summary,
                controls(
                    icon_button("info", f"Contract of {tool.name}", **forms.opens(on_info(tool.name))),
                    rx.cond(can_write, rx.fragment(edit, delete)),
                ),
            ),
            help_note(tool.caveat.help),
            role="group",
            aria_label=tool.name,
            key=tool.name,
        )

    advice = rx.cond(
        can_write, "Write one here, or ask the agent to write itself one.", "Its writers can add some."
    )
    return rx.cond(
        tools,
        item_list(rx.foreach(tools, row)),
        nothing_yet("square-function", "No custom tools yet", advice),
    )


def tool_editor(
    form: rx.Var[ToolForm], *, problem: Any, saving: Any, on_save: Any, on_close: Any, **props: Any
) -> rx.Component:
    """`on_save` receives the `FIELDS`. Cancel drops what was typed; Escape or a reload keeps it for later."""
    shown = form.to(ToolForm)

    def text(name: str, **options: Any) -> rx.Component:
        options = {"class_name": "sa-control sa-tool-code", "spell_check": False, "wrap": "off", **options}
        return rx.el.textarea(
            name=name, default_value=getattr(shown, name), max_length=_LONGEST_FIELD, **options
        )

    def line(name: str, **options: Any) -> rx.Component:
        return forms.text_input(name, default_value=getattr(shown, name), **options)

    runtime = forms.select(
        rx.el.option("Python", value="python"),
        rx.el.option("TypeScript", value="typescript"),
        name="runtime",
        default_value=shown.runtime,
    )
    description = text(
        "description",
        class_name="sa-control",
        wrap="soft",
        rows=2,
        required=True,
        placeholder="What it does, and when the agent should use it.",
    )
    body = forms.dialog_form(
        rx.el.div(
            forms.field("Name", line("name", placeholder="word_count", required=True, auto_focus=True)),
            forms.field("Runtime", runtime),
            class_name="sa-field-row",
        ),
        forms.field("Description", description),
        forms.field("Summary", line("summary", placeholder="Optional. One line for lists of tools.")),
        forms.field(
            "Source",
            text("source", rows=8, required=True, placeholder=_SOURCE),
            "Python defines main(input); TypeScript exports a default function. It returns JSON.",
        ),
        Line.create(
            forms.field(
                "Input schema",
                text("input", rows=6, placeholder=_INPUT),
                "JSON Schema. Empty takes anything.",
            ),
            forms.field("Output schema", text("output", rows=6), "Optional. Results are checked against it."),
            class_name="sa-field-row",
        ),
        forms.draft(shown.draft_key, *FIELDS),
        problem=problem,
        buttons=[
            rx.button("Cancel", type="reset", variant="soft", color_scheme="gray", on_click=on_close),
            rx.button("Save tool", type="submit", loading=saving),
        ],
        on_submit=on_save,
        key=shown.draft_key,
    )
    return forms.dialog(
        rx.cond(shown.name, f"Edit {shown.name}", "New custom tool"),
        "It runs in the sandbox, with the agent’s memory at /workspace.",
        body,
        is_open=shown.draft_key != "",
        on_close=on_close,
        **{"max_width": "760px", **props},
    )
