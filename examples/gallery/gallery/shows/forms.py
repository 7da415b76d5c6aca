import json
from typing import Any

import reflex as rx

from gallery.frame import specimen
from seed_agents_ui import (
    FormProblem,
    SchedulePreview,
    TriggerDraft,
    TriggerOffer,
    markdown,
    schema_form,
    trigger_form,
)

_ORDER = {
    "type": "object",
    "required": ["crop", "packets"],
    "properties": {
        "crop": {"type": "string", "description": "As the catalogue names it."},
        "packets": {"type": "integer", "minimum": 1, "maximum": 20, "default": 2},
        "delivery": {"enum": ["post", "collect"]},
        "organic": {"type": "boolean"},
        "beds": {"type": "array", "items": {"type": "string"}},
    },
}


class Forms(rx.State):
    draft: TriggerDraft = TriggerDraft(
        name="Morning round", prompt="Check the forecast, and warn me of frost."
    )
    preview: SchedulePreview = SchedulePreview()
    problem: FormProblem = FormProblem()
    saves: int = 0
    order: str = ""

    @rx.event
    def save(self, values: dict[str, str]) -> None:
        self.problem = FormProblem() if values["name"].strip() else FormProblem("Give it a name.", "name")
        if not self.problem.text:
            self.draft, self.saves = TriggerDraft(**values), self.saves + 1

    @rx.event
    def describe(self, values: dict[str, str]) -> None:
        is_interval = values["schedule"] == "interval"
        when = f"every {values['every']} {values['unit']}" if is_interval else f"on {values['timezone']} time"
        self.preview = SchedulePreview(note=f"It fires {when}.")

    @rx.event
    def submit(self, values: Any) -> None:
        self.order = f"```json\n{json.dumps(values)}\n```"


def triggers() -> list[rx.Component]:
    editing = trigger_form(
        Forms.draft,
        offer=TriggerOffer(tools=["search", "weather"]),
        preview=Forms.preview,
        problem=Forms.problem,
        saves=Forms.saves,
        on_save=Forms.save,
        on_schedule=Forms.describe,
        id="editing",
    )
    hook = TriggerDraft(name="New order", type="webhook", kind="tool", tool="weather")
    return [
        specimen(
            "Editing", "Its fields follow what is chosen. Save it with no name to see a problem.", editing
        ),
        specimen("Read-only", "With no handler it cannot be edited.", trigger_form(hook)),
    ]


def schemas() -> list[rx.Component]:
    one_field = {"type": "object", "properties": {"crop": {"type": "string", "default": "Mangoes"}}}
    refused = schema_form(
        one_field, on_submit=Forms.submit, problems=["$.crop: It is out of stock."], disabled=True
    )
    return [
        specimen(
            "Editing",
            "It checks required fields, types and bounds.",
            schema_form(_ORDER, on_submit=Forms.submit, id="order"),
            markdown(Forms.order),
        ),
        specimen("Refused and disabled", "Your handler’s problems show beside their fields.", refused),
    ]
