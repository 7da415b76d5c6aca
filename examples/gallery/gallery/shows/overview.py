import reflex as rx

from gallery.frame import specimen
from gallery.shows.chat import live_chat
from gallery.shows.runs import PLANNING
from seed_agents_ui import run_card


def show() -> list[rx.Component]:
    return [
        specimen("A chat", "Write to it, then change the accent, the radius or the mode above.", live_chat()),
        specimen("Work in progress", "Steps, subagents and a journal on one card.", run_card(PLANNING)),
    ]
