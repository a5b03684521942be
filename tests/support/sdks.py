"""Programs that use the SDKs, as an app's would."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

from scripts.console import path_with_node

ROOT = Path(__file__).parents[2]


async def run(*command, cwd=None, **environment):
    own = {"PATH": path_with_node(), "PYTHONPATH": str(ROOT / "sdk/python"), **environment}
    options = {"env": os.environ | own, "cwd": cwd, "capture_output": True, "text": True}
    done = await asyncio.to_thread(subprocess.run, command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


async def install_typescript_client(folder):
    package = shutil.copytree(
        ROOT / "sdk/typescript",
        folder / "package",
        ignore=shutil.ignore_patterns("node_modules", "dist"),
    )
    await run("npm", "ci", "--prefer-offline", cwd=package)
    *_, packed = await run("npm", "pack", "--silent", "--ignore-scripts", cwd=package)
    (folder / "package.json").write_text('{"type": "module"}')
    await run("npm", "install", "--prefer-offline", str(package / packed), cwd=folder)
