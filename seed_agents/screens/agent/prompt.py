"""The Prompt tab."""

import reflex as rx

from seed_agents.state.agent.page import AgentState
from seed_agents.state.agent.prompt import PromptState
from seed_agents_ui import forms
from seed_agents_ui.block_editor import block_editor
from seed_agents_ui.shell import page_body, section


def prompt_tab() -> rx.Component:
    can_write, ref = AgentState.access.can_write, AgentState.ref
    editor = block_editor(
        "prompt",
        label="System prompt",
        default_value=PromptState.text,
        read_only=~can_write,
        on_change=lambda markdown: PromptState.save(markdown, PromptState.edition, ref),
        style={"--sa-editor-min-height": "50vh", "--sa-editor-max-height": "none"},
    )
    status = rx.match(PromptState.status, ("saving", "Saving…"), ("saved", "Saved"), ("", ""), "Not saved")
    is_conflict = PromptState.status == "conflict"
    choices = rx.flex(
        rx.button(rx.cond(is_conflict, "Keep my version", "Try again"), on_click=PromptState.save_again(ref)),
        forms.quiet_button(
            rx.cond(is_conflict, "Use theirs", "Discard my edit"), on_click=PromptState.discard(ref)
        ),
        gap="var(--space-2)",
    )
    return page_body(
        section(
            "System prompt",
            rx.cond(
                can_write,
                "The agent reads this before every reply. Changes are saved as you type.",
                "The agent reads this before every reply. Only its owner and writers can change it.",
            ),
            rx.cond(PromptState.problem, rx.fragment(forms.problem_note(PromptState.problem), choices)),
            forms.afresh(PromptState.edition, editor),
            action=rx.text(status, role="status", color_scheme="gray", white_space="nowrap"),
        )
    )
