"""Compares the migrations with the declared tables, on a throwaway database.

check         fail if they differ
new MESSAGE   write the difference as the next migration
"""

import asyncio
import importlib
import importlib.util
import sys
import tempfile
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from rumbo.db.connection import Access
from rumbo.db.embedded import Cluster
from rumbo.db.migrate import migrate, with_alembic
from rumbo.features import FEATURES


def write_next(config: Config, message: str) -> None:
    number = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")


async def run(url: str, arguments: list[str]) -> None:
    access = await Access.of(url)
    await migrate(access)
    match arguments:
        case ["check"]:
            await with_alembic(access, command.check)
            print("The migrations match the declared tables.")
        case ["new", message]:
            await with_alembic(access, lambda config: write_next(config, message))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    for feature in FEATURES:
        if importlib.util.find_spec(f"rumbo.{feature}.tables"):
            importlib.import_module(f"rumbo.{feature}.tables")
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)).in_use() as url:
        asyncio.run(run(url, sys.argv[1:]))
