"""The account that lives in the data folder, and the one-time links that sign a browser in to it."""

import os
import secrets
import time
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock
from sqlalchemy import Engine
from sqlmodel import Session, col, delete

from seed_agents.accounts import paths
from seed_agents.accounts.tables import LinkRow, open_accounts
from seed_agents.accounts.tokens import stored_id
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keyfile import KeyFile, read_key_file, text_of, write_key_file
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import Settings

LINK_LIFETIME = timedelta(days=7)


def local_account(settings: Settings) -> KeyFile:
    """Creates the account on first use. A file that cannot be used raises `Malformed`, and is left alone."""
    path = settings.account_file
    if not path.exists():
        _create(path)
    try:
        return read_key_file(text_of(path.read_bytes()))
    except (Malformed, OSError) as error:
        raise Malformed(
            f"Cannot use the local account in {path}. Restore that file from a backup that has no password, "
            f"or move it away to start with a new, empty account. The cause: {error}"
        ) from None


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_name(".account.lock")):
        if path.exists():
            return
        # A temporary file is born readable by its owner only, and the rename shows it whole or not at all.
        with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as draft:
            draft.write(write_key_file(KeyPair.generate()))
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)


def local_sign_in_path(settings: Settings) -> str:
    """The path and query of a new link. A site honours it only while bound to loopback."""
    local_account(settings)
    code = secrets.token_urlsafe(32)
    engine = open_accounts(settings)
    with Session(engine) as session, session.begin():
        session.exec(delete(LinkRow).where(col(LinkRow.created_at) <= _oldest_alive()))
        session.add(LinkRow(id=stored_id(code), created_at=time.time()))
    engine.dispose()
    return f"{paths.LINK}?code={code}"


def link_is_unused(engine: Engine, code: str) -> bool:
    with Session(engine) as session:
        link = session.get(LinkRow, stored_id(code))
    return link is not None and link.created_at > _oldest_alive()


def use_link(engine: Engine, code: str) -> bool:
    """True for exactly one caller."""
    with Session(engine) as session, session.begin():
        return session.exec(delete(LinkRow).where(col(LinkRow.id) == stored_id(code))).rowcount == 1


def _oldest_alive() -> float:
    return time.time() - LINK_LIFETIME.total_seconds()
