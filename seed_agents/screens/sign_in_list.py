"""The Settings page's list of sign-ins."""

from typing import Any

import reflex as rx

from seed_agents.state.sign_in_list import SignInListState
from seed_agents_ui import forms
from seed_agents_ui.parts import local_time
from seed_agents_ui.shell import item, item_list, item_placeholder, section

_WAY_BACK = "To get back in there, you will need your vault, recovery words or key file."


def sign_ins_section() -> rx.Component:
    listed: Any = SignInListState.sign_ins
    end_others = forms.confirm(
        forms.quiet_button("Sign out everywhere else"),
        "Sign out everywhere else?",
        f"Every other browser, and the panel on other sites, is signed out at once. {_WAY_BACK}",
        "Sign out",
        SignInListState.end_others,
    )
    return section(
        "Sign-ins",
        "The browsers that can act as you on this site. Sign out any that you do not know or no longer use.",
        rx.cond(
            listed,
            item_list(rx.foreach(listed, _row)),
            rx.cond(~SignInListState.problem, item_placeholder()),
        ),
        forms.problem_note(SignInListState.problem),
        rx.cond(listed.length() > 1, rx.el.div(end_others)),
    )


def _row(sign_in: Any) -> rx.Component:
    title = rx.cond(sign_in.host, f"Panel on {sign_in.host}", sign_in.browser)
    browser = rx.cond(sign_in.host, f"{sign_in.browser} · ", "")
    end = forms.confirm(
        forms.quiet_button("Sign out", size="1", aria_label=f"Sign out {title}"),
        f"Sign out {title}?",
        f"Its open tabs are signed out at once. {_WAY_BACK}",
        "Sign out",
        SignInListState.end(sign_in.id),
    )
    return item(
        rx.cond(sign_in.host, rx.icon("panel-right", size=16), rx.icon("monitor", size=16)),
        title,
        f"{browser}Since {local_time(sign_in.since)}",
        rx.cond(sign_in.is_this_one, rx.badge("This browser"), end),
    )
