"""The steps of Sign in with ChatGPT."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.providers.picker import provider_logo


def sign_in_form(*, sign_in: Any, problem: Any, on_paste: Any, on_retry: Any, on_cancel: Any) -> rx.Component:
    label = provider_logo("openai"), "Continue with ChatGPT"
    # A link, because browsers block a window that opens after a round trip.
    link = rx.el.a(*label, href=sign_in.url, target="_blank", rel="noreferrer")
    waiting = rx.el.div(
        rx.cond(sign_in.listening, rx.spinner(size="1")),
        rx.cond(sign_in.listening, "Waiting for you to approve in the new tab…", "Opens in a new tab."),
        role="status",
        class_name="sa-hint",
    )
    address = forms.field(
        "Address after approving",
        forms.text_input("address", placeholder="http://127.0.0.1:1455/auth/callback?code=…", required=True),
        rx.cond(
            sign_in.listening,
            "Only needed if that tab ends on a page that does not load. Copy its address here.",
            "That tab will end on a page that does not load. Copy its whole address here.",
        ),
    )
    has_failed = sign_in.step == "failed"
    return forms.dialog_form(
        rx.el.div(
            rx.el.p("Agents use your ChatGPT Plus or Pro plan, with no API key."),
            rx.cond(
                sign_in.url,
                rx.fragment(rx.button(link, as_child=True, size="3"), waiting),
                rx.cond(~has_failed, rx.button(*label, type="button", size="3", loading=True)),
            ),
            class_name="sa-provider-sign-in",
        ),
        rx.cond(sign_in.url, address),
        problem=problem,
        buttons=[
            forms.quiet_button("Cancel", on_click=on_cancel),
            rx.cond(
                has_failed,
                rx.button("Try again", type="button", on_click=on_retry),
                rx.button(
                    "Finish sign-in",
                    type="submit",
                    variant="soft",
                    disabled=sign_in.step != "waiting",
                    loading=sign_in.step == "checking",
                ),
            ),
        ],
        on_submit=on_paste,
    )
