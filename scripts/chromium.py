"""Makes sure that the tests have a Chromium, with or without root."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_UNPACKED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rumbo/chromium")
_PACKAGES = ("--yes", "--quiet", "--no-install-recommends", "chromium", "fonts-liberation")
_LAUNCHER = """#!/bin/sh
here=$(dirname "$0")
libraries=$(ls -d "$here"/lib/*-linux-* "$here"/usr/lib/*-linux-* "$here"/usr/lib/*-linux-*/*/ \\
    2>/dev/null | tr '\\n' :)
export LD_LIBRARY_PATH="$libraries$here/usr/lib/chromium" FONTCONFIG_FILE="$here/fonts.conf"
exec "$here/usr/lib/chromium/chromium" "$@"
"""
_FONTS = """<fontconfig>
<dir>/usr/share/fonts</dir><dir prefix="relative">usr/share/fonts</dir>
<cachedir prefix="relative">font-cache</cachedir>
</fontconfig>"""


def find_chromium() -> str | None:
    """None leaves Playwright to use the one that it installed."""
    names = ("chromium", "chromium-browser", "google-chrome", str(_UNPACKED / "chromium"))
    return next(filter(None, map(shutil.which, names)), None)


def _run(*command: object) -> None:
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run(list(map(str, command)), check=True, env=environment, stdout=subprocess.DEVNULL)


def _unpack_debians() -> None:
    """Takes Chromium, and the libraries that the system lacks, into the user's own cache."""
    _UNPACKED.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        for folder in ("lists", "archives"):
            Path(work, folder, "partial").mkdir(parents=True)
        options = (f"Dir::State::lists={work}/lists", f"Dir::Cache={work}", "Debug::NoLocking=1")
        apt = ("apt-get", *(f"--option={option}" for option in options))
        _run(*apt, "update")
        _run(*apt, "install", "--download-only", *_PACKAGES)
        for package in Path(work, "archives").glob("*.deb"):
            _run("dpkg-deb", "--extract", package, _UNPACKED)
    (_UNPACKED / "fonts.conf").write_text(_FONTS)
    (_UNPACKED / "chromium").write_text(_LAUNCHER)
    (_UNPACKED / "chromium").chmod(0o755)


def install_chromium() -> None:
    print("Installing Chromium for the console's tests", file=sys.stderr)
    is_root = os.geteuid() == 0
    if sys.platform != "linux" or platform.freedesktop_os_release()["ID"] != "debian":
        libraries = ["--with-deps"] if is_root else []
        _run(sys.executable, "-m", "playwright", "install", "--only-shell", *libraries, "chromium")
    elif is_root:
        _run("apt-get", "update")
        _run("apt-get", "install", *_PACKAGES)
    else:
        _unpack_debians()


if __name__ == "__main__" and not find_chromium():
    install_chromium()
