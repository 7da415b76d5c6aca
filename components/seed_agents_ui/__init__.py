"""Reflex components for agent products. `public.py` lists the names that can be imported from here."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seed_agents_ui.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that one who wants a single submodule does not pay for the rest.
        if find_spec(f"{__name__}.{name}") is None:
            public = import_module(f"{__name__}.public")
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
