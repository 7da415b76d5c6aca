"""Copying from a control that has no place of its own to say how it went."""

from typing import Any

import reflex as rx
from reflex.vars import VarData
from reflex.vars.function import ArgsFunctionOperation, FunctionStringVar

from seed_agents_ui.browser import module

_COPY = FunctionStringVar.create(
    "copyAndTell", _var_data=VarData(imports={module("clipboard.ts"): "copyAndTell"})
)


def copy_text(text: Any) -> rx.event.EventSpec:
    return rx.call_function(ArgsFunctionOperation.create((), _COPY.call(text)))
