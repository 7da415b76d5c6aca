from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext


def _has_a_model(name, _kind, _parents):
    return not (name or "").startswith("searchindex")


def differences(engine, metadata):
    """What a migration would have to change for the database to match the models."""
    with engine.connect() as connection:
        return compare_metadata(
            MigrationContext.configure(connection, opts={"include_name": _has_a_model}), metadata
        )
