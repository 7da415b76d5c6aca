"""How much of a model's context window a chat fills."""

from typing import Any

import reflex as rx

from seed_agents_ui.runs.parts import Box
from seed_agents_ui.runs.views import ContextUse


def context_meter(context: rx.Var[ContextUse] | ContextUse, **props: Any) -> rx.Component:
    use = rx.Var.create(context).to(ContextUse)
    return Box.create(
        rx.el.span(custom_attrs={"style": {"--sa-percent": use.percent}}),
        f"{use.percent}%",
        custom_attrs={"role": "meter"},
        aria_label="Context used",
        aria_valuenow=use.percent,
        aria_valuetext=use.summary,
        title=use.summary,
        class_name="sa-context-meter",
        data_level=use.level,
        **props,
    )


def context_warning(context: rx.Var[ContextUse] | ContextUse, **props: Any) -> rx.Component:
    """Nothing while the level is `calm`."""
    use = rx.Var.create(context).to(ContextUse)
    advice = rx.cond(
        use.level == "critical",
        "The next reply may not fit. Ask the agent to continue in a new chat.",
        "The agent may soon continue in a new chat.",
    )
    return rx.cond(
        use.level != "calm",
        Box.create(
            f"Context is {use.percent}% full. {advice}",
            role="status",
            class_name="sa-context-warning",
            data_level=use.level,
            **props,
        ),
    )
