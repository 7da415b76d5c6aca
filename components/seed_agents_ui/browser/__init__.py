"""The TypeScript and CSS behind the components, and the base classes that bring them into an app."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import reflex as rx
from reflex.vars import VarData
from reflex.vars.function import ArgsFunctionOperation

_FOLDER = "$/public/external/" + __name__.replace(".", "/")
USES_LOCATION = VarData(
    hooks={"const sa_location = useLocation();": None}, imports={"react-router": "useLocation"}
)
"""For a var whose code reads `sa_location`, the page's address as it changes."""
ORIGIN = rx.Var("location.origin").to(str)

DESTINATION = rx.Var(
    "(sa_navigation.location ?? sa_location)",
    _var_data=VarData.merge(
        USES_LOCATION,
        VarData(
            hooks={"const sa_navigation = useNavigation();": None}, imports={"react-router": "useNavigation"}
        ),
    ),
).to(dict[str, str])
"""The `pathname` and `search` that the page has or is on its way to. It changes with the click."""


def query_parameter(name: str) -> rx.vars.StringVar[str]:
    """Of the page's address as the browser has it, a round trip before the state does. Empty if absent."""
    found = f"(new URLSearchParams(sa_location.search).get({json.dumps(name)}) ?? '')"
    return rx.Var(found, _var_data=USES_LOCATION).to(str)


def url_encoded(text: Any) -> rx.Var[str]:
    return rx.vars.FunctionStringVar.create("encodeURIComponent").call(text).to(str)


def module(name: str) -> str:
    """The path by which an app's compiled code imports a file of this folder."""
    return f"{_FOLDER}/{name}"


@cache
def _share_files() -> None:
    # They import each other, so they are shared together, and from one module to land in one folder.
    for file in Path(__file__).parent.iterdir():
        if file.suffix in (".ts", ".tsx", ".css"):
            rx.asset(file.name, shared=True)


def render_prop(draw: Callable[..., rx.Component], **types: Any) -> rx.Var:
    """`draw` as a function in the browser. `types` names its arguments, in order."""
    drawn = draw(*(rx.Var(name).to(kind) for name, kind in types.items()))
    return ArgsFunctionOperation.create(tuple(types), rx.Var.create(drawn))


class Scripted(rx.Component):
    """Its `library` is a module of this folder."""

    def add_imports(self) -> dict[str, Any]:
        _share_files()
        return {}


class Styled(Scripted):
    """Has a stylesheet in this folder, and a class of its own to which a caller's classes are added.

    The stylesheets load after a caller's style props, so wrap that class in `:where()` to let those win.
    """

    _stylesheet: ClassVar[str]
    _base_class: ClassVar[str] = ""

    @classmethod
    def create(cls, *children: Any, class_name: Any = "", **props: Any) -> Self:
        extra = class_name if isinstance(class_name, list) else [class_name]
        classes = [name for name in (cls._base_class, *extra) if not isinstance(name, str) or name]
        return super().create(*children, class_name=classes, **props)

    def add_imports(self) -> dict[str, Any]:
        return {"": [module("motion.css"), module(self._stylesheet)]}


class StyledElement(Styled):
    """An HTML element."""

    tag = "div"

    role: rx.Var[str]

    def _get_tag_name(self) -> str:
        return f'"{self.tag}"'


class StyledDiv(Styled, rx.el.Div):  # pyright: ignore[reportIncompatibleMethodOverride]
    """Takes HTML attributes such as `role` and `title`."""


class StyledSpan(Styled, rx.el.Span):  # pyright: ignore[reportIncompatibleMethodOverride]
    pass
