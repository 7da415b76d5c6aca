"""Links on a site's own domain, which only that site can turn into `hm://` addresses."""

from seed_agents.hypermedia.pages import address_behind
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.pasted import unwrap
from seed_agents.protocol.trigger_rules import FieldProblem
from seed_agents.state.connections import personal_policy

_FIELD_OF = {
    "document-comment": "resource",
    "user-mention": "resource_prefix",
    "site-update": "resource_prefix",
}


async def resolved(values: dict[str, str]) -> dict[str, str]:
    """The form's values, with such a link replaced. Anything else is left to the form's own checks."""
    if not (field := _FIELD_OF.get(values.get("type", ""))):
        return values
    link = unwrap(values.get(field, ""), "address")
    if "://" not in link and "." in link.partition("/")[0]:
        link = f"https://{link}"
    if not link.lower().startswith(("https://", "http://")) or HmId.find(link):
        return values
    if (found := await address_behind(link, personal_policy())) is None:
        raise FieldProblem(
            field, "That page did not answer as a Seed document. Check it, or use its hm:// address."
        )
    return values | {field: str(found.base)}
