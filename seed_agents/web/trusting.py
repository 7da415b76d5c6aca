"""A server for one machine trusts every account, and a hosted site would let anyone make one there."""

import httpx2

from seed_agents.state.connections import site_servers


def trusting_server_problem(*, must_answer: bool) -> str | None:
    """Why a hosted site must not start, if so. It blocks."""
    for address in (server.address for server in site_servers() if server.address.is_local):
        try:
            # Only such a server turns other sites' pages away.
            as_a_stranger = {"origin": "https://stranger.invalid"}
            is_safe = httpx2.get(address.health_url, headers=as_a_stranger, trust_env=False).is_success
        except httpx2.HTTPError:
            is_safe = not must_answer
        if not is_safe:
            return (
                f"This app is open to other computers, so the agents server at {address.name} must not trust "
                "everyone who reaches it. Start it first, with `seed-agents server --public-url …`."
            )
    return None
