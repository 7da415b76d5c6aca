"""The tables of projects and definitions. Teams and model profiles are in settings files."""

from sqlalchemy import Index
from sqlmodel import Field

from seed_agents.server.store.tables import Cbor, Stamped, Table, metadata


class Project(Stamped, table=True):
    """One that an account made. Its default project and the operator's have no row."""

    id: str = Field(primary_key=True)
    account: str = Field(index=True)
    name: str


class ProjectHome(Table, table=True):
    """One row, written at each start, so that any transaction can find the settings files."""

    id: int = Field(primary_key=True)
    data_dir: str
    registered: list = Field(sa_type=Cbor)
    """The operator's folders, each as its account (or None for all) and its path."""


class Persona(Table, table=True):
    """What an agent has as a definition. Most agents have no row."""

    __table_args__ = (Index("ix_persona_handle", "account", "handle", unique=True),)

    agent_id: str = Field(primary_key=True, foreign_key="agent.id", ondelete="CASCADE")
    account: str
    handle: str | None
    stand_in_model: dict | None = Field(sa_type=Cbor)
    """A model that nobody chose for it. While the agent still has that one, it inherits."""


class RosterVersion(Table, table=True):
    account: str = Field(primary_key=True)
    token: str


roster_versions = metadata.tables["rosterversion"]
projects = metadata.tables["project"]
project_homes = metadata.tables["projecthome"]
personas = metadata.tables["persona"]
