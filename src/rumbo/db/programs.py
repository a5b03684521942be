"""Finds PostgreSQL's programs on this machine, or installs conda-forge's build."""

import asyncio
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from glob import glob
from os import geteuid
from pathlib import Path

from platformdirs import user_cache_path

from rumbo.db.connection import OLDEST_POSTGRES
from rumbo.errors import SetupError

_INSTALLED_MAJOR = 18
_USUAL_FOLDERS = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql@*/bin",
    "/usr/local/opt/postgresql@*/bin",
)


def postgres_folder(major: int | None) -> Path:
    """The folder of `pg_ctl`: of the version that a cluster needs, or else of the newest."""
    found = {version: folder for folder in _candidates() if (version := _major(folder))}
    if major is None and (newest := max(found, default=0)) >= OLDEST_POSTGRES:
        return found[newest]
    return found.get(major or 0) or _install(major or _INSTALLED_MAJOR)


def _cache() -> Path:
    # The server never runs as root, and could not read root's own cache.
    return Path("/var/cache/rumbo") if geteuid() == 0 else user_cache_path("rumbo")


def _candidates() -> Iterator[Path]:
    yield from (marker.with_name("bin") for marker in _cache().glob("postgresql-*/complete"))
    for pattern in _USUAL_FOLDERS:
        yield from map(Path, glob(pattern))
    if on_path := shutil.which("pg_ctl"):
        folder = Path(on_path).resolve().parent
        if geteuid() != 0 or all(parent.stat().st_mode & 0o001 for parent in folder.parents):
            yield folder


def _major(folder: Path) -> int | None:
    if not all((folder / program).exists() for program in ("initdb", "pg_ctl", "postgres")):
        return None
    printed = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True)
    found = re.search(r"\) (\d+)", printed.stdout)
    return int(found[1]) if found else None


def _install(major: int) -> Path:
    import rattler

    prefix = _cache() / f"postgresql-{major}"
    print(f"Installing PostgreSQL {major} in {prefix} …", file=sys.stderr)

    async def install() -> None:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            packages, prefix, cache_dir=_cache() / "packages", show_progress=False
        )

    try:
        asyncio.run(install())
    except Exception as error:
        raise SetupError(
            f"Cannot install PostgreSQL {major}: {error}\n"
            "Install it with your package manager, or set RUMBO_DATABASE_URL."
        ) from None
    (prefix / "complete").touch()
    return prefix / "bin"
