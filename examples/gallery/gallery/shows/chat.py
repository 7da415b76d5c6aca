import asyncio
from dataclasses import replace
from uuid import uuid4

import reflex as rx

from gallery.frame import specimen
from gallery.shows.tools import SEARCH, WEATHER, weather_view
from seed_agents_ui import (
    AttachedFile,
    Attachments,
    Completions,
    Origin,
    Outgoing,
    Receipt,
    Row,
    TriggerView,
    composer,
    transcript,
)

_OPENING = [
    Row("user", "Is it too early to sow peas?"),
    Row("tool", tool=SEARCH),
    Row("tool", tool=WEATHER),
    Row("assistant", "Not at all. The frost is over, so sow on **Saturday**, 3 cm deep and 8 cm apart."),
]


class Talk(rx.State):
    rows: list[Row] = _OPENING
    busy: bool = False

    @rx.event(background=True)
    async def send(self, message: Outgoing) -> None:
        async with self:
            self.rows += [Row("user", message["text"]), Row("assistant", live=True)]
            self.busy, place = True, len(self.rows) - 1
        reply = f"No model is here, but I can count: you wrote **{len(message['text'])}** characters."
        for word in reply.split():
            await asyncio.sleep(0.06)
            async with self:
                if not self.busy:
                    break
                self.rows[place] = Row("assistant", f"{self.rows[place].text}{word} ", live=True)
        async with self:
            self.rows[place] = Row("assistant", self.rows[place].text, interrupted=not self.busy)
            self.busy = False

    @rx.event
    def stop(self) -> None:
        self.busy = False


class Trouble(rx.State):
    rows: list[Row] = [Row("user", "Summarise the week."), Row("error", "The provider is overloaded.")]
    receipts: list[Receipt] = []
    busy: bool = True

    @rx.event
    def retry(self) -> None:
        self.rows[-1] = Row("assistant", "A quiet week: two beds dug, and no frost.")

    @rx.event
    def refuse(self, message: Outgoing) -> None:
        self.receipts = [Receipt(message["id"], message["sent_at"], "This box refuses every message.")]

    @rx.event
    def toggle(self) -> None:
        self.busy = not self.busy


class Mail(Attachments, rx.State):
    rows: list[Row] = []
    _files: dict[str, AttachedFile] = {}

    def _attach(self, name: str, content: bytes) -> str:
        """A real app would store `content`."""
        self._files[file_id := uuid4().hex] = AttachedFile(name, f"{len(content):,} B")
        return file_id

    @rx.event
    def send(self, message: Outgoing) -> None:
        files = [self._files.pop(each["id"]) for each in message["attachments"] if each["id"] in self._files]
        self.rows.append(Row("user", message["text"], origin=Origin(files=files)))


def live_chat() -> rx.Component:
    return rx.fragment(
        transcript(Talk.rows, tool_views={"weather": weather_view}, height="340px"),
        composer(on_send=Talk.send, busy=Talk.busy, on_stop=Talk.stop, max_width="760px", margin_x="auto"),
    )


def transcripts() -> list[rx.Component]:
    sent_with = Origin(context="Page: Spring plan", files=[AttachedFile("beds.csv", "2 kB")])
    kinds = [
        Row("trigger", "Check the forecast.", trigger=TriggerView("Morning round", "Schedule")),
        Row("system", "The model was changed."),
        Row("user", "Use this layout.", origin=sent_with),
        Row("assistant", "The north bed gets the", reasoning="Peas want the shadiest bed.", interrupted=True),
    ]
    working = transcript(
        [_OPENING[0], Row("tool", tool=replace(SEARCH, status="running", outcome=""))],
        activity="Searching…",
        height="200px",
    )
    return [
        specimen("Live", "Send a message. The reply grows in a plain list of rows.", live_chat()),
        specimen("Working", "A line below the rows says what the agent is doing.", working),
        specimen(
            "Failed",
            "The last error offers Retry.",
            transcript(Trouble.rows, on_retry=Trouble.retry, height="190px"),
        ),
        specimen(
            "Other rows",
            "A trigger, a note, a file, reasoning and a stopped reply.",
            transcript(kinds, height="470px"),
        ),
        specimen("Empty", "Or pass a component of your own.", transcript([], height="200px")),
    ]


def composers() -> list[rx.Component]:
    badge = rx.badge("Gardener", size="2", color_scheme="gray")
    working = composer(badge, on_send=Trouble.toggle, busy=Trouble.busy, on_stop=Trouble.toggle)
    refusing = composer(on_send=Trouble.refuse, receipts=Trouble.receipts, show_sending=True)
    kept = composer(
        on_send=Talk.send, conversation="gallery", id="kept", class_name="mine", max_width="480px"
    )
    disabled = composer(on_send=Talk.send, conversation="", placeholder="Loading the chat…")
    commands = [
        Completions("/", [("sow", "Plan a sowing"), ("water", "Log a watering")]),
        Completions("/sow ", [("peas", "From March"), ("kale", "From May")]),
    ]
    attaching = rx.fragment(
        rx.cond(Mail.rows, transcript(Mail.rows, height="160px")),
        composer(on_send=Mail.send, conversation="gallery files", upload_url=Mail.upload_url()),
    )
    return [
        specimen(
            "Commands", "Type / for those of your own.", composer(on_send=Talk.send, completions=commands)
        ),
        specimen("Attachments", "Choose, drop or paste a file of up to 1 MB.", attaching),
        specimen("Busy", "Stop shows while the agent works. Type / for blocks.", working),
        specimen("Refused", "Send something: it comes back, with the reason.", refusing),
        specimen("Kept draft", "With a conversation’s name, a draft outlives a reload.", kept),
        specimen("Disabled", "Until that name is known.", disabled),
    ]
