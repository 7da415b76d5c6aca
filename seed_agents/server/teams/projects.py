"""An account's projects, and where their settings files are."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from sqlalchemy import ColumnElement, bindparam, delete, insert, or_, select, update

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.teams import DEFAULT_PROJECT, PROJECTS_CHANGED
from seed_agents.server.live.hub import hint
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import sessions
from seed_agents.server.store.team_tables import project_homes, projects
from seed_agents.server.teams.files import SettingsFile
from seed_agents.server.teams.layers import folded

MOST_PROJECTS = 200
ACCOUNTS_FOLDER = "projects"
SETTINGS = "settings.json"
PROJECT_SETTINGS = f".snowpea/{SETTINGS}"

_HOME = select(project_homes)
_OWNED = select(projects).filter_by(account=bindparam("account")).order_by("created_at", "id")


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    account: str
    data_dir: Path
    registered: Path | None = None

    @property
    def column(self) -> str | None:
        """Its id as a session stores it."""
        return None if self.id == DEFAULT_PROJECT else self.id

    @property
    def file(self) -> SettingsFile:
        if self.registered:
            path = self.registered / PROJECT_SETTINGS
            return SettingsFile("project", path, str(path))
        return self._inside("project", f"{ACCOUNTS_FOLDER}/{self.account}/{self.id}/{PROJECT_SETTINGS}")

    @property
    def account_file(self) -> SettingsFile:
        return self._inside("account", f"{ACCOUNTS_FOLDER}/{self.account}/{SETTINGS}")

    @property
    def files(self) -> tuple[SettingsFile, ...]:
        """Nearest first."""
        return self.file, self.account_file, self._inside("global", SETTINGS)

    def _inside(self, source: str, path: str) -> SettingsFile:
        return SettingsFile(source, self.data_dir / path, path)


def settle_in(tx: Transaction, settings: ServerSettings) -> None:
    values = {
        "data_dir": str(settings.data_dir),
        "registered": [[account, str(path)] for account, path in settings.registered_projects],
    }
    if tx.first(_HOME):
        tx.execute(update(project_homes), **values)
    else:
        tx.execute(insert(project_homes), id=1, **values)


def of_account(tx: Transaction, account: str) -> list[Project]:
    """The default one first."""
    home = tx.one(_HOME)
    data_dir = Path(home.data_dir)
    folders = dict.fromkeys(path for owner, path in home.registered if owner in (None, account))
    return [
        Project(DEFAULT_PROJECT, "Default", account, data_dir),
        *(
            Project(sha256(path.encode()).hexdigest()[:32], Path(path).name, account, data_dir, Path(path))
            for path in folders
        ),
        *(Project(row.id, row.name, account, data_dir) for row in tx.all(_OWNED, account=account)),
    ]


def require(tx: Transaction, account: str, project_id: str | None) -> Project:
    for project in of_account(tx, account):
        if project.id == (project_id or DEFAULT_PROJECT):
            return project
    raise Refusal("Project not found.", 404)


def holding(tx: Transaction, account: str, project_id: str | None) -> Project:
    """A session's project. While its folder is not registered, the session is in the default one."""
    found = of_account(tx, account)
    return next((project for project in found if project.id == project_id), found[0])


def sessions_in(tx: Transaction, project: Project) -> ColumnElement[bool]:
    """A condition on the account's sessions."""
    if project.column:
        return sessions.c.project_id == project.id
    others = [each.id for each in of_account(tx, project.account)[1:]]
    return or_(sessions.c.project_id.is_(None), sessions.c.project_id.not_in(others))


def create(tx: Transaction, account: str, name: str) -> Project:
    if len(others := of_account(tx, account)) >= MOST_PROJECTS:
        raise Refusal(f"An account can have at most {MOST_PROJECTS} projects.")
    project_id, stamps = str(uuid4()), {"created_at": tx.now, "updated_at": tx.now}
    tx.execute(insert(projects), id=project_id, account=account, name=_unused(name, others), **stamps)
    tx.publish(hint(account, PROJECTS_CHANGED))
    return require(tx, account, project_id)


def rename(tx: Transaction, project: Project, name: str) -> Project:
    _require_made(project, "renamed")
    name = _unused(name, [each for each in of_account(tx, project.account) if each.id != project.id])
    tx.execute(update(projects).filter_by(id=project.id), name=name, updated_at=tx.now)
    tx.publish(hint(project.account, PROJECTS_CHANGED))
    return require(tx, project.account, project.id)


def remove(tx: Transaction, project: Project) -> None:
    """Its sessions move to the default project."""
    _require_made(project, "deleted")
    tx.execute(
        update(sessions).filter_by(account=project.account, project_id=project.id).values(project_id=None)
    )
    tx.execute(delete(projects).filter_by(id=project.id))
    tx.publish(hint(project.account, PROJECTS_CHANGED))


def _unused(name: str, others: list[Project]) -> str:
    name = " ".join(name.replace("\0", " ").split())
    if not name:
        raise Refusal("Give the project a name.")
    if any(folded(each.name) == folded(name) for each in others):
        raise Refusal(f"You already have a project named “{name}”.", 409)
    return name


def _require_made(project: Project, change: str) -> None:
    if project.registered:
        raise Refusal(f"The server's operator registered this project, so it cannot be {change} here.", 403)
    if project.id == DEFAULT_PROJECT:
        raise Refusal(f"The default project cannot be {change}.")
