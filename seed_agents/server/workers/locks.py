"""The kinds of Postgres advisory lock that workers take. Each is the first half of a lock's key."""

WRITER, LEADER, PRESENCE, VOLUME = range(0x5EED_0001, 0x5EED_0005)


def holders_sql(kind: int) -> str:
    """Selects the second half of each key that is held."""
    return (
        "SELECT DISTINCT CAST(objid AS text) FROM pg_locks WHERE locktype = 'advisory' "
        f"AND classid = {kind} "
        "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
