"""The project switcher, and the chip that picks a project's team."""

from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledDiv


@dataclass
class ProjectView:
    """A project, or else a server that has none."""

    key: str = ""
    server_url: str = ""
    id: str = ""
    name: str = ""
    server_label: str = ""
    """Empty where there is only one server."""
    has_projects: bool = False
    team: str = ""
    settings_path: str = ""
    registered: bool = False
    is_default: bool = True
    problem: str = ""
    """Why its settings cannot be read."""


@dataclass
class TeamChoice:
    name: str
    members: str


@dataclass
class TeamChoices:
    own: list[TeamChoice]
    shared: list[TeamChoice]
    note: str = "Loading teams…"


class _Styled(StyledDiv):
    _stylesheet = "projects.css"


def _choice(label: Any, aside: Any, *, chosen: Any, on_select: Any) -> rx.Component:
    return rx.menu.item(
        rx.icon("check", size=14),
        rx.el.bdi(label),
        rx.el.small(aside),
        text_value=label,
        on_select=on_select,
        custom_attrs={"role": "menuitemradio", "aria-checked": chosen},
    )


def _menu(trigger: rx.Component, *items: rx.Component, **props: Any) -> rx.Component:
    content = rx.menu.content(*items, variant="soft", class_name="sa-project-menu")
    return rx.menu.root(rx.menu.trigger(trigger), content, modal=False, **props)


def project_switcher(
    projects: Any, current: Any, *below: rx.Component, on_choose: Any, links: dict[str, str]
) -> rx.Component:
    """`on_choose` receives a project's `key`. `links` end the menu."""

    def entry(project: Any) -> rx.Component:
        chosen = project.key == current.key
        return _choice(project.name, project.server_label, chosen=chosen, on_select=on_choose(project.key))

    button = rx.el.button(
        rx.icon("folder", size=16),
        rx.el.bdi(current.name, class_name="sa-sidebar-label"),
        rx.icon("chevron-down", size=14),
        type="button",
        aria_label=f"Project: {current.name}",
        class_name="sa-sidebar-item",
    )
    more = (rx.menu.item(label, on_select=rx.redirect(href)) for label, href in links.items())
    menu = _menu(
        button,
        rx.foreach(projects, entry),
        rx.cond(current.has_projects, rx.fragment(rx.menu.separator(), *more)),
    )
    return _Styled.create(menu, *below, class_name="sa-project-switcher")


def team_picker(project: Any, choices: Any, *, on_open: Any, on_pick: Any, create_href: str) -> rx.Component:
    """`on_open` should fill `choices`. `on_pick` receives a team's name, or "" for none."""

    def group(title: str, teams: Any) -> rx.Component:
        def entry(team: Any) -> rx.Component:
            chosen = team.name == project.team
            return _choice(team.name, team.members, chosen=chosen, on_select=on_pick(team.name))

        entries = rx.el.div(
            rx.el.p(title, aria_hidden=True), rx.foreach(teams, entry), role="group", aria_label=title
        )
        return rx.cond(teams, entries)

    chip = rx.el.button(
        rx.icon("users", size=12),
        rx.el.span(
            rx.cond(
                project.problem, "Broken settings", rx.cond(project.team, f"Team: {project.team}", "No team")
            )
        ),
        type="button",
        data_tone=rx.cond(project.problem, "broken", rx.cond(project.team, "active", "none")),
        class_name="sa-team-chip",
    )
    items = rx.fragment(
        group("This project", choices.own),
        group("Global", choices.shared),
        rx.cond(choices.own.length() + choices.shared.length(), rx.menu.separator()),
        _choice("None", "every agent", chosen=project.team == "", on_select=on_pick("")),
        rx.menu.separator(),
        rx.menu.item("Create team…", on_select=rx.redirect(create_href)),
        rx.el.p(choices.note),
    )
    return _Styled.create(
        _menu(
            chip,
            rx.cond(project.problem, rx.el.p(project.problem, role="alert"), items),
            on_open_change=on_open,
        ),
        class_name="sa-team-picker",
    )
