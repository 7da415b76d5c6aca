"""Which events a trigger's source, or a script's wait, is for."""

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import clean_account_id, clean_hm_url
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.trigger_rules import EVENT_TYPES
from seed_agents.server.activity.events import Activity


def fits_source(activity: Activity, source: JsonMap) -> bool:
    prefix = source.get("resourcePrefix")
    if prefix and not f"{activity.resource}/".startswith(f"{prefix}/"):
        return False
    match source["type"]:
        case "user-mention":
            return not activity.mentions.isdisjoint(source["mentionedAccounts"])
        case "document-comment":
            return fits_wait(activity, source | {"eventType": "comment"})
        case _:
            return activity.type in source.get("eventTypes", EVENT_TYPES)


def fits_wait(activity: Activity, match: JsonMap) -> bool:
    try:
        return (
            match.get("eventType", activity.type).strip().lower() == activity.type
            and ("resource" not in match or clean_hm_url(match["resource"]) == activity.resource)
            and ("author" not in match or clean_account_id(match["author"]) == activity.author)
        )
    except Malformed:
        return False


def is_since(event_at: int, since: int) -> bool:
    """A site notes the time that it saw something in whole seconds."""
    return event_at >= since // 1000 * 1000
