"""What the identity components show, and the row that they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx

from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.shell import item
from seed_agents_ui.tools.lines import chip, controls, titled

_SHOW_ONCE_LOADED = {"onLoad": rx.Var("((e) => { e.currentTarget.dataset.loaded = ''; })")}


@dataclass(frozen=True)
class IdentityView:
    name: str = ""
    """What events name it by."""
    label: str = ""
    account_id: str = ""
    color: str = "gray"
    icon_url: str = ""
    profile_url: str = ""
    status: str = ""
    """A few words, while its profile is not on the site."""
    note: str = ""
    edit_url: str = ""
    """Takes a POST of `label` and `icon`."""


@dataclass(frozen=True)
class AccountsView:
    page: Literal["", "loading", "list", "new", "import", "edit"] = ""
    """Empty while the dialog is closed."""
    server: str = ""
    site: str = ""
    """The name of the Seed site that the server publishes to."""
    identities: Sequence[IdentityView] = ()
    editing: IdentityView = IdentityView()
    import_url: str = ""
    """Takes a POST of `text` or `file`, `password` and `label`."""
    no_import: str = ""
    """Why a key cannot be sent to this server, if it cannot."""


class Identities(StyledDiv):
    _stylesheet = "identities.css"


def identity_row(identity: Any, *buttons: rx.Component) -> rx.Component:
    picture = rx.el.span(
        agent_avatar(identity.label, identity.color, 32),
        rx.cond(
            identity.icon_url,
            rx.el.img(
                src=identity.icon_url, alt="", referrer_policy="no-referrer", custom_attrs=_SHOW_ONCE_LOADED
            ),
        ),
        class_name="sa-identity-icon",
    )
    account_id = rx.el.span(identity.account_id, class_name="sa-identity-id")
    return Identities.create(
        item(
            picture,
            titled(rx.el.bdi(identity.label), chip(identity.status, rx.cond(identity.note, "amber", "gray"))),  # pyright: ignore[reportArgumentType]
            rx.cond(
                identity.profile_url,
                rx.el.a(account_id, href=identity.profile_url, target="_blank", rel="noreferrer"),
                account_id,
            ),
            controls(*buttons),
        ),
        rx.cond(identity.note, rx.el.p(identity.note, class_name="sa-identity-note")),
        role="group",
        aria_label=identity.label,
        class_name="sa-identity",
        key=identity.name,
    )
