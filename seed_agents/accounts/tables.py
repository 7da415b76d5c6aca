"""The web process's database. Cookies and link codes are stored only as hashes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import JSON, Engine, Select, bindparam
from sqlalchemy.orm import registry
from sqlmodel import Field, Session, SQLModel

from seed_agents.database import Store, open_database
from seed_agents.settings import Settings

ACCOUNTS = Store("accounts.sqlite", "accounts", Path(__file__).with_name("migrations"))
_WRITE_LOCK = 0x5EED_ACC


class Table(SQLModel, registry=registry()):
    """Has its own registry, so that these tables stay apart from a host app's."""


class SignInRow(Table, table=True):
    __tablename__ = "sign_ins"  # pyright: ignore[reportAssignmentType]

    id: str = Field(primary_key=True)
    """The hash of the cookie."""
    account_id: str = Field(index=True)
    name: str | None
    sealed_key: bytes
    capability: bytes | None
    created_at: float
    host: str | None = None
    """Set for a sign-in inside a frame. This and the next two are `sign_ins.Framed`."""
    parent_id: str | None = Field(default=None, index=True)
    guest_of: str | None = None
    browser: str = ""


class VisitRow(Table, table=True):
    __tablename__ = "visits"  # pyright: ignore[reportAssignmentType]

    sign_in_id: str = Field(primary_key=True)
    tab: str = Field(primary_key=True)
    link: str = ""
    agreed: list[str] = Field(default_factory=list, sa_type=JSON)
    changed_at: float = 0


class FrameCodeRow(Table, table=True):
    __tablename__ = "frame_codes"  # pyright: ignore[reportAssignmentType]

    id: str = Field(primary_key=True)
    """The hash of the code and the host's origin."""
    sealed: bytes
    created_at: float


class GuestArrivalRow(Table, table=True):
    __tablename__ = "guest_arrivals"  # pyright: ignore[reportAssignmentType]

    id: int | None = Field(default=None, primary_key=True)
    network: str
    created_at: float


class LinkRow(Table, table=True):
    __tablename__ = "sign_in_links"  # pyright: ignore[reportAssignmentType]

    id: str = Field(primary_key=True)
    """The hash of the code."""
    created_at: float


class VaultRequestRow(Table, table=True):
    __tablename__ = "vault_requests"  # pyright: ignore[reportAssignmentType]

    id: str = Field(primary_key=True)
    """The hash of the browser's cookie and the request's state."""
    sealed: bytes
    created_at: float = Field(index=True)


class ServerRow(Table, table=True):
    __tablename__ = "servers"  # pyright: ignore[reportAssignmentType]

    account_id: str = Field(primary_key=True)
    url: str = Field(primary_key=True)
    created_at: float


class PreferencesRow(Table, table=True):
    __tablename__ = "preferences"  # pyright: ignore[reportAssignmentType]

    account_id: str = Field(primary_key=True)
    default_server: str


class SeedNodeRow(Table, table=True):
    __tablename__ = "seed_nodes"  # pyright: ignore[reportAssignmentType]

    account_id: str = Field(primary_key=True)
    url: str


def lookup(table: type[Table], *keys: str) -> Select:
    """For the reads that every event makes, where the ORM costs several times as much as the query."""
    rows = Table.metadata.tables[str(table.__tablename__)].select()
    return rows.filter_by(**{key: bindparam(key) for key in keys})


@contextmanager
def in_turn(engine: Engine) -> Iterator[Session]:
    """A transaction that runs alone among its kind, in any process, so what it has read stays true."""
    on_sqlite = engine.dialect.name == "sqlite"
    lock = "BEGIN IMMEDIATE" if on_sqlite else f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
    with Session(engine) as session, session.begin():
        session.connection().exec_driver_sql(lock)
        yield session


def open_accounts(settings: Settings) -> Engine:
    url = ACCOUNTS.url(settings.data_dir, settings.database_url)
    return open_database(url, ACCOUNTS.migrations, ACCOUNTS.schema, hide_parameters=True, pool_pre_ping=True)
