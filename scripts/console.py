"""Builds the console into the package. With arguments, runs npm with them in `console/`."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONSOLE = ROOT / "console"
STATIC = ROOT / "src/rumbo/console/static"


def _node_is_suitable() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    printed = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    version = tuple(int(part) for part in printed.lstrip("v").split(".")[:2] if part.isdigit())
    return (20, 19) <= version < (21,) or version >= (22, 12)


def path_with(package: str) -> str:
    """A PATH that begins with conda-forge's build, which is installed in the cache on first use."""
    from platformdirs import user_cache_path
    from rattler import VirtualPackage, install, solve

    async def fetch(prefix: Path) -> None:
        packages = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
        await install(packages, target_prefix=prefix, show_progress=False)

    prefix = user_cache_path("rumbo") / package.split()[0]
    if not (prefix / "installed").exists():
        print(f"Installing {package} from conda-forge in {prefix}", file=sys.stderr)
        asyncio.run(fetch(prefix))
        (prefix / "installed").touch()
    return f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"


@cache
def path_with_node() -> str:
    return os.environ["PATH"] if _node_is_suitable() else path_with("nodejs 22.*")


def npm(*arguments: str) -> int:
    environment = os.environ | {"PATH": path_with_node()}
    return subprocess.run(["npm", *arguments], cwd=CONSOLE, env=environment).returncode


def _must(*arguments: str) -> None:
    if npm(*arguments):
        raise SystemExit(f"The console could not be built: `npm {' '.join(arguments)}` failed.")


def _when_changed(inputs: Iterable[Path], stamp: Path, redo: Callable[[], None]) -> None:
    """Goes by content, as a checkout or an archive gives files any date."""
    digest = hashlib.sha256()
    for file in sorted(one for one in inputs if one.is_file()):
        digest.update(bytes(file.relative_to(CONSOLE)) + file.read_bytes())
    # Test processes run side by side: one does the work while the others wait.
    with (CONSOLE / ".build.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            redo()
            stamp.write_text(digest.hexdigest())


def install_packages() -> None:
    _when_changed(
        [CONSOLE / "package-lock.json"],
        CONSOLE / "node_modules/.installed",
        lambda: _must("install", "--prefer-offline", "--include=dev", "--loglevel=error"),
    )


def build() -> None:
    """Does nothing when the built files are current."""
    install_packages()
    settings = ("index.html", "package-lock.json", "tsconfig.json", "vite.config.ts")
    sources = [file for file in CONSOLE.glob("src/**/*") if not file.name.endswith(".d.ts")]
    _when_changed(
        [*sources, *(CONSOLE / name for name in settings)],
        STATIC / ".built",
        lambda: _must("run", "--silent", "build", "--", "--logLevel=warn"),
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        install_packages()
        sys.exit(npm(*sys.argv[1:]))
    build()
