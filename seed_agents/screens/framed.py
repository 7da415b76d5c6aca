"""The panel's gate, and the page of its sign-in popup."""

import reflex as rx

from seed_agents.accounts import paths
from seed_agents.screens.sign_in import account_menu, signed_in_only
from seed_agents.state.identity import Identity
from seed_agents_ui.account import framed


def panel_gate(content: rx.Component) -> rx.Component:
    """`signed_in_only` for a frame, where nobody should type a secret: its address cannot be seen."""
    buttons = framed.FrameSignIn.create(
        consent_page=paths.CONSENT,
        action=paths.FRAME,
        guest_action=paths.GUEST,
        status_action=paths.STATUS,
        offers_guest=Identity.offers_guest,
    )
    return signed_in_only(content, framed.frame_welcome(buttons, offers_guest=Identity.offers_guest))


def consent_screen() -> rx.Component:
    host = Identity.asking_host
    question = framed.frame_consent(host=host, action=paths.FRAME_CODE, account=account_menu())
    return rx.fragment(
        rx.cond(~Identity.signed_in & (host != ""), framed.asking_site_banner(host)),
        signed_in_only(rx.el.main(question)),
    )
