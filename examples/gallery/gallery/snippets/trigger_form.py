import reflex as rx

from seed_agents_ui import TriggerDraft, trigger_form


class Reminder(rx.State):
    draft: TriggerDraft = TriggerDraft(name="Water the beds")

    @rx.event
    def save(self, values: dict[str, str]) -> None:
        self.draft = TriggerDraft(**values)


def example() -> rx.Component:
    return trigger_form(Reminder.draft, on_save=Reminder.save)
