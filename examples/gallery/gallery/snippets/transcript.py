import reflex as rx

from seed_agents_ui import Row, transcript


class Chat(rx.State):
    rows: list[Row] = [Row("user", "When do I sow peas?"), Row("assistant", "In **March**, 3 cm deep.")]


def example() -> rx.Component:
    return transcript(Chat.rows, height="200px")
