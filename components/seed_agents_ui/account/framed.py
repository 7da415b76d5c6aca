"""Signing in inside a frame: what the frame shows, and the question in its popup."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import Styled, StyledDiv, module
from seed_agents_ui.panel import close_panel


class _Part(Styled):
    library = module("frame_sign_in.tsx")
    _stylesheet = "frame_sign_in.css"


class FrameSignIn(_Part):
    """Opens `consent_page` in a popup and posts its code to `action`, or posts to `guest_action`."""

    tag = "FrameSignIn"

    consent_page: rx.Var[str]
    action: rx.Var[str]
    guest_action: rx.Var[str]
    status_action: rx.Var[str]
    offers_guest: rx.Var[bool]


class _Consent(_Part):
    tag = "FrameConsent"

    action: rx.Var[str]
    host: rx.Var[str]


class _Box(StyledDiv):
    _stylesheet = "frame_sign_in.css"


def frame_welcome(buttons: FrameSignIn, *, offers_guest: rx.Var[bool]) -> rx.Component:
    small_print = (
        "An agent’s owner can read its chats. Your first message shares this page’s address, "
        "its title and any text you have selected."
    )
    return _page(
        "sprout",
        "How can we help?",
        rx.cond(
            offers_guest,
            "Ask about this page or anything else. You don’t need an account.",
            "Sign in to ask your agents about this page.",
        ),
        buttons,
        rx.text(small_print, size="1", color_scheme="gray"),
        rx.box(close_panel(), position="fixed", top="8px", right="8px"),
    )


def frame_consent(*, host: rx.Var[str], action: str, account: rx.Component) -> rx.Component:
    """`host` is empty if the site that asks is not one that may."""
    facts = _Box.create(
        account,
        rx.icon("messages-square", size=16),
        "Your agents and chats will show in the assistant there.",
        rx.icon("eye-off", size=16),
        "That site cannot read them. It can add its page’s details to a chat that you start.",
        rx.icon("log-out", size=16),
        "Signing out here signs you out there too.",
        class_name="sa-frame-facts",
    )
    return rx.cond(
        host,
        _page(
            "sprout",
            "Use your account on this site?",
            rx.text.strong(host, color="var(--gray-12)"),
            _Consent.create(facts, action=action, host=host),
        ),
        _page("shield-x", "That site cannot use your account", "It is not listed to show this assistant."),
    )


def asking_site_banner(host: rx.Var[str]) -> rx.Component:
    return _Box.create(
        "To use the assistant on ", rx.text.strong(host), role="banner", class_name="sa-frame-banner"
    )


def _page(icon: str, title: str, text: Any, *rest: rx.Component) -> rx.Component:
    return _Box.create(
        rx.el.div(
            rx.el.div(rx.icon(icon, size=24), class_name="sa-invitation-mark"),
            rx.heading(title, size="5", weight="medium"),
            rx.text(text, size="2", color_scheme="gray"),
            *rest,
            class_name="sa-frame-column",
        ),
        class_name="sa-frame-page",
    )
