"""Compiles the console and adds the manual, whenever the package is built from its sources."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildConsole(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        runpy.run_path(str(Path(self.root, "scripts/console.py")))["build"]()
        # In the sources this is a link to docs/, which archives and some systems do not keep.
        if version != "editable":
            build_data["force_include"]["docs"] = "rumbo/site/manual"
