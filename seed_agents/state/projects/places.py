"""The projects of all of an account's servers, and which of them a browser chose."""

from seed_agents.protocol.teams import DEFAULT_PROJECT, Project
from seed_agents.state.directory.feed import ServerFeed
from seed_agents_ui.projects import ProjectView


def place_key(account_id: str, server_url: str, project_id: str) -> str:
    return f"{account_id} {server_url} {project_id}"


def places(feeds: list[ServerFeed]) -> list[ProjectView]:
    """A server without projects, or one that has yet to answer, is one place."""
    return [_place(feed, each, len(feeds) > 1) for feed in feeds for each in feed.projects or [None]]


def chosen_among(feeds: list[ServerFeed], key: str) -> ProjectView:
    """If that project is gone, its server's default one; if its server is too, the default server's."""
    known = places(feeds)
    server = key.rpartition(" ")[0]
    default_url = next((feed.server.url for feed in feeds if feed.server.is_default), "")
    return max(
        known,
        key=lambda each: (
            each.key == key,
            each.key.rpartition(" ")[0] == server,
            each.server_url == default_url,
        ),
        default=ProjectView(),
    )


def _place(feed: ServerFeed, project: Project | None, with_server: bool) -> ProjectView:
    url = feed.server.url
    key = place_key(feed.client.account_id, url, project.id if project else DEFAULT_PROJECT)
    if project is None:
        return ProjectView(
            key, url, name=feed.server.label, server_label="no projects" if feed.loaded else ""
        )
    return ProjectView(
        key=key,
        server_url=url,
        id=project.id,
        name=project.name,
        server_label=feed.server.label if with_server else "",
        has_projects=True,
        team=project.active_team or "",
        settings_path=project.settings_path,
        registered=project.registered,
        is_default=project.id == DEFAULT_PROJECT,
        problem=project.problem or "",
    )
