"""A mark before the tab's title, for a chat that needs an answer or that ended while nobody looked."""

from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.vars import VarData

from seed_agents_ui.browser import Scripted, module

_MODULE = module("title_mark.ts")
_MARK = rx.Var(
    "sa_mark",
    _var_data=VarData(hooks={"const sa_mark = useTitleMark();": None}, imports={_MODULE: "useTitleMark"}),
).to(str)


@dataclass(frozen=True)
class Progress:
    """What `chat_watch` reads of a `SessionView`."""

    id: str = ""
    status: str = ""
    replied_at: int = 0


class _ChatWatch(Scripted):
    library = _MODULE
    tag = "ChatWatch"

    chats: rx.Var[Any]
    open: rx.Var[Any]


def chat_watch(chats: Any, *, open_chat: Any) -> rx.Component:
    """Sets the mark. `open_chat` is a `Progress` or None."""
    return _ChatWatch.create(chats=chats, open=open_chat)


def marked(title: Any) -> rx.Var[str]:
    return _MARK + title
