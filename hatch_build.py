"""Puts a compiled frontend in the wheel when `make wheel` names one."""

import os
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontendHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if frontend := os.environ.get("SEED_AGENTS_WHEEL_FRONTEND"):
            build_data["force_include"][frontend] = "seed_agents/_web"
