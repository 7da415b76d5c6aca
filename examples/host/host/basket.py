"""The shop's own state. It feeds a run card without any agents server."""

from typing import NamedTuple

import reflex as rx

from seed_agents_ui import RunLine, RunView


class Seed(NamedTuple):
    name: str
    icon: str
    color: str
    note: str


SEEDS = [
    Seed("Peas", "bean", "grass", "Sow from March, 3 cm deep, and give them something to climb."),
    Seed("Carrots", "carrot", "orange", "Sow thinly from April in light soil with no stones."),
    Seed("Kale", "leafy-green", "teal", "Sow in May. The leaves are sweeter after a frost."),
    Seed("Rye", "wheat", "amber", "Sow in autumn to cover a bare bed, and dig it in by spring."),
]


class Basket(rx.State):
    packets: dict[str, int] = {}

    @rx.var
    def count(self) -> int:
        return sum(self.packets.values())

    @rx.var
    def packing(self) -> RunView:
        lines = [RunLine(name, f"{name} × {count}", "running") for name, count in self.packets.items()]
        return RunView("order", "Packing your order", can_cancel=True, lines=lines)

    @rx.event
    def add(self, name: str) -> None:
        if any(seed.name == name for seed in SEEDS):
            self.packets[name] = self.packets.get(name, 0) + 1

    @rx.event
    def cancel(self, _run_id: str) -> None:
        self.packets = {}
