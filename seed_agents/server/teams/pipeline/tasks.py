"""A planner's tasks, put in an order in which no two can write the same file at once."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import permutations
from pathlib import PurePosixPath
from typing import Any

MOST_FILES = 50
"""A task that names more runs alone, as one that names none does."""
LONGEST_PATH = 256


@dataclass(frozen=True)
class Task:
    parts: tuple[tuple[int, str, str], ...]
    """The entries that it is made of, in order: each one's place in the plan, title and brief."""
    files: tuple[str, ...]
    needs: frozenset[int]
    """Places."""
    alone: bool
    """Nobody knows what it will touch."""

    @property
    def places(self) -> frozenset[int]:
        return frozenset(place for place, _, _ in self.parts)

    @property
    def title(self) -> str:
        return " + ".join(title for _, title, _ in self.parts)

    @property
    def brief(self) -> str:
        return "\n\n".join(brief for _, _, brief in self.parts)


def waves(entries: Sequence[Any], most: int) -> list[list[Task]]:
    """The tasks of one wave run together, after those of the waves before. Entries past `most` merge."""
    tasks = _read(entries)
    if len(tasks) > most:
        tasks = [*tasks[: most - 1], _merged(tasks[most - 1 :])]
    while tangled := _sharing_a_file(tasks) or _in_a_cycle(tasks):
        tasks = [*(task for task in tasks if task not in tangled), _merged(tangled)]
    left, done, found = sorted(tasks, key=lambda task: min(task.places)), set[int](), []
    while left:
        ready = [task for task in left if task.needs <= done]
        found.append(wave := ready[:1] if ready[0].alone else [task for task in ready if not task.alone])
        done.update(*(task.places for task in wave))
        left = [task for task in left if task not in wave]
    return found


def _read(entries: Sequence[Any]) -> list[Task]:
    tasks, places = [], dict[str, int]()
    for entry in entries:
        fields = entry if isinstance(entry, dict) else {"brief": entry}
        title, brief = _text(fields.get("title")), _text(fields.get("brief"))
        if not (title or brief):
            continue
        place, files = len(tasks), _texts(fields.get("files"))
        # Only earlier ids are known here, which drops what depends on a later task or on itself.
        needs = {places[name] for name in _texts(fields.get("dependsOn")) if name in places}
        files, alone = files[:MOST_FILES], not 0 < len(files) <= MOST_FILES
        tasks.append(Task(((place, title or brief, brief or title),), files, frozenset(needs), alone))
        places.setdefault(_text(fields.get("id")), place)
    return tasks


def _text(value: Any) -> str:
    # JSON can spell half a surrogate pair, which cannot be stored.
    return str(value).encode(errors="replace").decode().strip() if type(value) in (str, int) else ""


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, value if isinstance(value, list) else [value])))


def _merged(tasks: Sequence[Task]) -> Task:
    places = frozenset[int]().union(*(task.places for task in tasks))
    return Task(
        tuple(sorted(part for task in tasks for part in task.parts)),
        tuple(dict.fromkeys(file for task in tasks for file in task.files)),
        frozenset[int]().union(*(task.needs for task in tasks)) - places,
        any(task.alone for task in tasks),
    )


def _sharing_a_file(tasks: Sequence[Task]) -> Sequence[Task]:
    """A folder counts as all that is in it."""
    paths = [{_path(file) for file in task.files} for task in tasks]
    around = [{*own, *(folder for path in own for folder in path.parents)} for own in paths]
    for one, other in permutations(range(len(tasks)), 2):
        if paths[one] & around[other]:
            return tasks[one], tasks[other]
    return ()


def _path(file: str) -> PurePosixPath:
    inside = file[:LONGEST_PATH].casefold().replace("\\", "/").removeprefix("~/memory").lstrip("/")
    return PurePosixPath(posixpath.normpath(f"/{inside}"))


def _in_a_cycle(tasks: Sequence[Task]) -> Sequence[Task]:
    """Merging the first and third of three tasks in a row makes one, with the second."""
    needed = {task: [other for other in tasks if task.needs & other.places] for task in tasks}
    try:
        TopologicalSorter(needed).prepare()
    except CycleError as error:
        return error.args[1][1:]
    return ()
