import reflex as rx

from seed_agents_ui import RunLine, RunView, run_card


class Build(rx.State):
    run: RunView = RunView("build-7", "Release", can_cancel=True, lines=[RunLine("a", "Compile", "running")])

    @rx.event
    def cancel(self, run_id: str) -> None:
        self.run = RunView(run_id, "Release", "canceled")


def example() -> rx.Component:
    return run_card(Build.run, on_cancel=Build.cancel)
