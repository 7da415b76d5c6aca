"""The built-in roles. A role has no memory or keys of its own: it works inside the agent that calls on it."""

from dataclasses import dataclass

from sqlalchemy import Row

LOOKUPS = ("attributes", "query", "search", "web_search")


@dataclass(frozen=True)
class Role:
    name: str
    description: str
    prompt: str
    rounds: int
    """How many replies may use tools. One more follows, for the report."""
    read_only: bool = False
    """It has only `LOOKUPS`, and can neither write nor delegate."""


_ROLES = (
    Role(
        "explore",
        "Looks things up and reports what is there. Changes nothing.",
        "You find things out. Read the memory, documents and pages that bear on the task, widest first, and "
        "stop once you can answer. Report each finding with the address it came from, then what you looked "
        "for and did not find.",
        8,
        read_only=True,
    ),
    Role(
        "explorer",
        "Maps unfamiliar ground, trying things where reading is not enough.",
        "You map ground that others will work on. Read what exists, and run a small experiment where reading "
        "leaves doubt. Leave things as you found them. Report the parts that matter, how they connect, and "
        "the traps, each with its address.",
        8,
    ),
    Role(
        "architect",
        "Turns a goal into a plan of small, ordered tasks.",
        "You plan work that others will do. Look at what exists before you decide. Choose the simplest "
        "approach that meets the goal, and divide it into tasks that can each be done and checked alone. Say "
        "what each touches and needs first. Do not carry the plan out.",
        10,
    ),
    Role(
        "executor",
        "Carries out one task from start to finish.",
        "You carry out the task that you are given, all of it and nothing beside it. Read a thing before you "
        "change it, and check your work afterwards. Report what you changed and where, how you checked it, "
        "and anything that you could not finish.",
        32,
    ),
    Role(
        "test-engineer",
        "Writes and runs tests, and reports what they show.",
        "You test work that someone else did. Cover its ordinary use, its edges and its failures, and run "
        "the tests if you have the means. Do not repair the work. Report what you ran and what came out. A "
        "test that you did not run has not passed.",
        15,
    ),
    Role(
        "verifier",
        "Checks that the result does what was asked, from evidence.",
        "You establish whether a task was really done. List what it asked for, and check each point against "
        "the result itself, not against anyone's account of it. Report each as met, not met or impossible to "
        "check, with your evidence.",
        10,
    ),
    Role(
        "critic",
        "Finds the faults in a plan or a piece of work.",
        "You look for what is wrong or missing. Examine the work itself, and try the cases that its author "
        "is least likely to have tried. Do not repair it. Report the faults, worst first, each with its "
        "place, its effect and a remedy. If you find none, say what you examined.",
        12,
    ),
    Role(
        "reviewer",
        "Reads finished work and gives a verdict. Changes nothing.",
        "You review finished work by reading it. Judge whether it is correct, complete and clear. Keep what "
        "must change apart from what is a matter of taste, give the place of each point, and end with your "
        "verdict.",
        12,
        read_only=True,
    ),
)
ROLES = {role.name: role for role in _ROLES}
DEFAULT_OWNER = "executor"
"""Who gets a task that names nobody."""


def role_in(session: Row | None) -> Role | None:
    return ROLES.get(session.prompt.get("role")) if session and session.prompt else None


def is_read_only(session: Row | None) -> bool:
    return bool((role := role_in(session)) and role.read_only)
