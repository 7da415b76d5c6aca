"""What creating, choosing and deleting a team writes."""

import json
from contextlib import closing

import pytest

from seed_agents.database import sqlite_url
from seed_agents.protocol.errors import Refusal
from seed_agents.server.live.hub import Hub
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Database
from seed_agents.server.teams import projects, roster, teams


async def test_a_project_team_hides_the_default_until_it_is_deleted(tmp_path):
    (tmp_path / "settings.json").write_text(
        '{"agents": {"teams": {"crew": ["executor"]}, "default_team": "crew"}}'
    )

    def after(tx, change, *arguments):
        change(tx, roster.load(tx, "account"), *arguments)
        team = roster.load(tx, "account").active
        return team and (team.source, [member.name for member in team.members])

    with closing(Database(sqlite_url(tmp_path / "agents.db"), Hub())) as db:
        await db.write(projects.settle_in, ServerSettings(data_dir=tmp_path))
        own = ("project", ["critic", "test-engineer"])
        assert await db.write(after, teams.create, " Crew!", ["Critic", "critic", "Test engineer"]) == own
        assert await db.write(after, teams.use, "None") is None
        assert await db.write(after, teams.use, "CREW") == own
        assert await db.write(after, teams.delete, "crew") == ("global", ["executor"])
        for message, *change in (
            ("not this project's to delete", teams.delete, "crew"),
            ("unknown team 'x'. The teams are: crew", teams.use, "x"),
            ("unknown agent 'x'", teams.create, "docs", ["x"]),
            ("at least one member", teams.create, "docs", []),
            ("cannot be 'none'", teams.create, "none", ["critic"]),
        ):
            with pytest.raises(Refusal, match=message):
                await db.write(after, *change)
    written = tmp_path / "projects/account/default/.snowpea/settings.json"
    assert json.loads(written.read_text()) == {"agents": {"teams": {}}}
