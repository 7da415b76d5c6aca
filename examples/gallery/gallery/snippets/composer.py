import reflex as rx

from seed_agents_ui import Outgoing, composer


class Inbox(rx.State):
    last: str = ""

    @rx.event
    def send(self, message: Outgoing) -> None:
        self.last = message["text"]


def example() -> rx.Component:
    return rx.box(composer(on_send=Inbox.send), rx.text(Inbox.last))
