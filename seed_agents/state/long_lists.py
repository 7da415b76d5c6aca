"""Lists of which a change sends only the rows that changed. Reflex would send a list var whole.

Such a list is two vars. `<name>_held` is rows that the browser has. `<name>_now` is the list itself, in which
a number stands for the held row at that index. To set it, give `assign` or `publish` `<name>=LongList(rows)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

MOST_STRAYS = 5
"""How many rows may be shown but not held, or held but not shown, before all are sent anew."""
_JOIN = "((held, now) => now.map((row) => (typeof row === 'number' ? held[row] : row)))"


@dataclass(frozen=True)
class LongList:
    rows: Sequence[Any]

    def vars_in(self, state: rx.State, name: str) -> dict[str, list[Any]]:
        held = state.get_value(f"{name}_held")
        places = {repr(row): place for place, row in enumerate(held)}
        now = [places.get(repr(row), row) for row in self.rows]
        kept = sum(isinstance(row, int) for row in now)
        if not kept or max(len(now), len(held)) - kept > MOST_STRAYS:
            held, now = list(self.rows), list(range(len(now)))
        return {f"{name}_held": held, f"{name}_now": now}


def rows_in(state: rx.State, name: str) -> list[Any]:
    held = state.get_value(f"{name}_held")
    return [held[row] if isinstance(row, int) else row for row in state.get_value(f"{name}_now")]


def rows_var(state: type[rx.State], name: str) -> Any:
    """The list, for components."""
    held, now = getattr(state, f"{name}_held"), getattr(state, f"{name}_now")
    return rx.vars.FunctionStringVar.create(_JOIN).call(held, now).to(held._var_type)
