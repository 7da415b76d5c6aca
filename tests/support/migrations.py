import re

from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect


def _has_a_model(name, _kind, _parents):
    return not (name or "").startswith("searchindex")


def differences(engine, metadata):
    """What a migration would have to change for the database to match the models."""
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": _has_a_model})
        return compare_metadata(context, metadata) or list(_overlooked(inspect(connection), metadata))


def _overlooked(database, metadata):
    """Alembic compares neither primary keys nor the conditions of partial indexes."""
    for table in metadata.sorted_tables:
        if database.get_pk_constraint(table.name)["constrained_columns"] != table.primary_key.columns.keys():
            yield "primary key", table.name
        option = f"{database.dialect.name}_where"
        built = {each["name"]: each.get("dialect_options", {}) for each in database.get_indexes(table.name)}
        for index in table.indexes:
            if _words(built[index.name].get(option)) != _words(index.dialect_kwargs[option]):
                yield "condition", index.name


def _words(condition):
    """Postgres adds brackets and casts."""
    return re.sub(r"[()]|::\w+", "", str(condition))
