"""The form for a trigger of any source and continuation."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import Styled, module
from seed_agents_ui.triggers.fields import Fields, hint, options, row, shown_for
from seed_agents_ui.triggers.views import KEPT, FormProblem, SchedulePreview, TriggerDraft, TriggerOffer

_DAYS = {"1": "Mon", "2": "Tue", "3": "Wed", "4": "Thu", "5": "Fri", "6": "Sat", "0": "Sun"}
_SCRIPT = "export default async function ({event, input}, ctx) {\n  \n}"
_ABOUT_TOOLS = (
    "Names, with commas. It can always read and write. "
    "If Seed activity sets it off, the owner’s list holds for strangers too."
)
_NOT_EDITABLE = "This page cannot edit this kind of setting. It stays as it is unless you choose another."


def _values(values: rx.Var[dict[str, str]]) -> tuple[rx.Var[dict[str, str]]]:
    return (values,)


def _values_and_names(
    values: rx.Var[dict[str, str]], changed: rx.Var[list[str]]
) -> tuple[rx.Var[dict[str, str]], rx.Var[list[str]]]:
    return values, changed


class _TriggerForm(Styled):
    library = module("trigger_form.tsx")
    tag = "TriggerForm"
    alias = "SeedTriggerForm"
    _stylesheet = "triggers.css"
    _base_class = "sa-trigger-form"

    draft: rx.Var[TriggerDraft]
    draft_key: rx.Var[str]
    problem: rx.Var[FormProblem]
    saves: rx.Var[int]
    tools: rx.Var[Sequence[str]]
    read_only: rx.Var[bool]
    on_save: rx.EventHandler[_values_and_names]
    on_schedule: rx.EventHandler[_values]


def trigger_form(
    draft: rx.Var[TriggerDraft] | TriggerDraft = TriggerDraft(),  # noqa: B008
    *buttons: rx.Component,
    offer: rx.Var[TriggerOffer] | TriggerOffer = TriggerOffer(),  # noqa: B008
    preview: rx.Var[SchedulePreview] | SchedulePreview = SchedulePreview(),  # noqa: B008
    problem: rx.Var[FormProblem] | FormProblem = FormProblem(),  # noqa: B008
    read_only: rx.Var[bool] | bool = False,
    saves: rx.Var[int] | int = 0,
    draft_key: rx.Var[str] | str | None = None,
    on_save: Any = None,
    on_schedule: Any = None,
    **props: Any,
) -> rx.Component:
    """It follows `draft` until the first edit, and again once that holds the edits or `saves` changes.
    With a `draft_key`, the browser keeps the edits until then, and brings them back on the next visit.
    `buttons` replace Save. Without `on_save` it is read-only.

    `on_save(values, changed)` gets the text of each field and the names of those that were edited.
    `on_schedule(values)` gets the schedule's fields, at first and as they change, to work out `preview`.
    """
    read_only = True if on_save is None else read_only
    fields = Fields(_var(draft, TriggerDraft), _var(problem, FormProblem), read_only)
    offered = _var(offer, TriggerOffer)
    return _TriggerForm.create(
        rx.el.div(
            fields.text("name", "Name", placeholder="Morning summary", dir="auto"),
            _source(fields, offered, _var(preview, SchedulePreview)),
            _continuation(fields, offered),
        ),
        rx.el.footer(
            forms.problem_note(rx.cond(fields.problem.field, "", fields.problem.text)),
            rx.el.div(*(buttons or [rx.button("Save", type="submit")]), class_name="sa-buttons"),
        ),
        draft=fields.draft,
        problem=fields.problem,
        tools=offered.tools,
        read_only=read_only,
        saves=saves,
        draft_key=draft_key,
        on_save=on_save,
        on_schedule=on_schedule,
        **props,
    )


def _var(value: Any, kind: type) -> Any:
    return rx.Var.create(value).to(kind)


def _kept(chosen: Any) -> rx.Component:
    return rx.cond(chosen == KEPT, rx.el.option("As it is now", value=KEPT))


def _source(fields: Fields, offer: Any, preview: Any) -> rx.Component:
    is_webhook = fields.draft.type == "webhook"
    on_seed = {
        "user-mention": "An account is mentioned",
        "document-comment": "A document gets a comment",
        "site-update": "A site changes",
    }
    # A webhook's secret belongs to it for life, so it cannot become another kind.
    choices = (
        _kept(fields.draft.type),
        *options({"schedule": "On a schedule"}, disabled=is_webhook),
        *options(
            {"webhook": "A webhook is called"}, disabled=offer.no_webhooks != "", title=offer.no_webhooks
        ),
        *options({"run-completed": "A run finishes", **on_seed}, disabled=is_webhook),
    )
    outcomes = {"": "Any", "succeeded": "Succeeded", "failed": "Failed", "canceled": "Canceled"}
    return rx.el.section(
        fields.select("type", "When", *choices),
        hint(rx.cond(is_webhook | (fields.draft.name == ""), offer.no_webhooks, "")),
        shown_for(KEPT, hint(_NOT_EDITABLE)),
        shown_for("schedule", *_schedule(fields, preview)),
        shown_for("webhook", hint(rx.cond(is_webhook, "", "Its URL appears once you create it."))),
        shown_for(
            "run-completed",
            row(
                fields.select("agent_id", "Agent", forms.options(offer.agents)),
                fields.select("status", "Outcome", *options(outcomes)),
            ),
            fields.text("title_match", "Title contains", "Optional. Letter case does not matter."),
        ),
        shown_for(
            "user-mention",
            fields.code(
                "mentioned_accounts", "Accounts", "One id or link on each line.", rows=2, placeholder="z6Mk…"
            ),
        ),
        shown_for(
            "document-comment",
            fields.text(
                "resource",
                "Document",
                "An hm:// address, or a link to it on any Seed site.",
                placeholder="hm://z6Mk…/notes",
            ),
            fields.text("author", "Only comments by", "Optional. An account's id or link."),
        ),
        shown_for(
            "user-mention site-update",
            fields.text(
                "resource_prefix",
                "Site or folder",
                "Everything beneath this address counts. For mentions, leave it empty to watch everywhere.",
                placeholder="hm://z6Mk…",
            ),
        ),
        shown_for(
            "site-update",
            fields.ticks("event_types", "Changes", {"doc-update": "Edits", "comment": "Comments"}),
        ),
        shown_for(" ".join(on_seed), hint(offer.no_activity), hint(offer.strangers)),
        class_name="sa-chooser",
    )


def _schedule(fields: Fields, preview: Any) -> list[rx.Component]:
    kinds = {"weekly": "On days of the week", "interval": "At an interval", "once": "Once"}
    upcoming = rx.el.div(
        hint(preview.note),
        rx.cond(preview.times, rx.el.ol(rx.foreach(preview.times, lambda time: rx.el.li(time)))),
        role="status",
        aria_label="Next firings",
        class_name="sa-trigger-preview",
    )
    return [
        fields.select("schedule", "Repeat", *options(kinds)),
        shown_for("weekly", fields.ticks("days_of_week", "Days", _DAYS)),
        shown_for(
            "interval",
            row(
                fields.text("every", "Every", input_mode="numeric"),
                fields.select("unit", "Unit", *options({"minutes": "Minutes", "hours": "Hours"})),
            ),
        ),
        shown_for(
            "weekly once",
            row(
                shown_for("weekly", fields.text("time_of_day", "Time of day", type="time")),
                shown_for("once", fields.text("run_at", "Date and time", type="datetime-local")),
                fields.text("timezone", "Time zone", placeholder="Europe/Berlin"),
            ),
        ),
        upcoming,
    ]


def _continuation(fields: Fields, offer: Any) -> rx.Component:
    no_code = offer.no_code != ""
    choices = (
        _kept(fields.draft.kind),
        *options({"newThread": "Start a chat"}),
        *options({"tool": "Call a tool", "script": "Run a script"}, disabled=no_code),
        *options({"wake": "Wake a waiting script"}),
    )
    more = rx.el.details(
        rx.el.summary("More options"),
        rx.el.fieldset(
            shown_for(
                "newThread",
                fields.prose("system_prompt", "System prompt for these chats"),
                fields.tick("with_agent_prompt", "Include the agent's own system prompt"),
            ),
            fields.tick("limit_tools", "Limit its tools"),
            shown_for("limit", fields.text("tools", "Tools", _ABOUT_TOOLS)),
        ),
        open=(fields.draft.system_prompt != "") | (fields.draft.limit_tools != ""),
    )
    return rx.el.section(
        fields.select("kind", "Then", *choices),
        hint(offer.no_code),
        shown_for(KEPT, hint(_NOT_EDITABLE)),
        shown_for("tool", fields.text("tool", "Tool")),
        shown_for(
            "script",
            fields.code(
                "script",
                "Script",
                "JavaScript. ctx.call(tool, input) uses a tool.",
                rows=8,
                placeholder=_SCRIPT,
            ),
        ),
        shown_for(
            "tool script",
            fields.code("input", "Input", rows=3, placeholder="Optional JSON"),
            shown_for(
                "tool", hint('Empty passes the event. "$event.payload.id" stands for that part of it.')
            ),
            fields.tick("on_failure", "If it fails, start a chat to put things right", "thread"),
        ),
        shown_for(
            "wake",
            row(
                fields.text("signal", "Signal", "The name that the script waits for."),
                fields.text("run_id", "Run id", "Optional. Without it, any run that is waiting."),
            ),
            fields.code("payload", "Payload", "Empty passes the event.", rows=3, placeholder="Optional JSON"),
        ),
        shown_for(
            "newThread recovery",
            fields.prose("prompt", "Prompt"),
            hint("The chat starts with this, and with the event."),
        ),
        shown_for("newThread tool script", rx.cond(~no_code, more)),
        class_name="sa-chooser",
    )
