"""A server's signing identities, as the page shows them."""

import re

from seed_agents.protocol.health import Health
from seed_agents.protocol.ids import HmId, is_account_id, short_account_id
from seed_agents.protocol.records import SigningIdentity
from seed_agents.state import file_urls
from seed_agents.state.transcript.links import host_of
from seed_agents_ui.agents.avatar import agent_color
from seed_agents_ui.identities import IdentityView

HINT = "signing-identity-changed"
_ICON = re.compile(r"ipfs://(\w+)", re.ASCII)


def site_name(health: Health) -> str:
    return host_of(_web(health.hm_server_url)) or "this server’s Seed site"


def view_of(identity: SigningIdentity, server_url: str, health: Health) -> IdentityView:
    account_id, site = identity.account_id or "", _web(health.hm_server_url)
    is_public = site and not identity.unpublished and is_account_id(account_id)
    icon, gateway = _ICON.fullmatch(identity.icon or ""), _web(health.ipfs_server_url) or site
    status = "Not yet published" if identity.publish_error else "Publishing…"
    problem = (identity.publish_error or "").removesuffix(" Try again later.")
    return IdentityView(
        name=identity.name,
        label=identity.label or (short_account_id(account_id) if account_id else identity.name),
        account_id=account_id,
        color=agent_color(identity.name),
        icon_url=f"{gateway}/ipfs/{icon[1]}" if icon and is_public else "",
        profile_url=HmId(account_id, view="profile").on_site(site) if is_public else "",
        status=status if identity.unpublished else "",
        note=problem and f"{problem} The server keeps trying.",
        edit_url=file_urls.identity_url(server_url, identity.name),
    )


def _web(url: str | None) -> str:
    """A server chose it, and it goes into a link."""
    return url.rstrip("/") if url and url.startswith(("https://", "http://")) else ""
