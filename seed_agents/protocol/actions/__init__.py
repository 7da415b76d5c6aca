"""Every action and reply. Import them from here."""

from seed_agents.protocol.actions.account import *  # noqa: F403
from seed_agents.protocol.actions.agents import *  # noqa: F403
from seed_agents.protocol.actions.approvals import *  # noqa: F403
from seed_agents.protocol.actions.base import *  # noqa: F403
from seed_agents.protocol.actions.channels import *  # noqa: F403
from seed_agents.protocol.actions.commands import *  # noqa: F403
from seed_agents.protocol.actions.costs import *  # noqa: F403
from seed_agents.protocol.actions.files import *  # noqa: F403
from seed_agents.protocol.actions.search import *  # noqa: F403
from seed_agents.protocol.actions.sessions import *  # noqa: F403
from seed_agents.protocol.actions.teams import *  # noqa: F403
from seed_agents.protocol.actions.tools import *  # noqa: F403
from seed_agents.protocol.actions.triggers import *  # noqa: F403
