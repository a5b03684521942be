import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.rig import workload

EXAMPLES = Path(__file__).parents[2] / "examples"
_COMMANDS = {
    "help": (["--help"], "Usage"),
    "validate": (["workflow", "validate", EXAMPLES / "welcome.yaml"], "1 valid, 0 with errors"),
    "test": (["workflow", "test", EXAMPLES / "welcome.yaml"], "2 passed, 0 failed"),
    "test_all_examples": (["workflow", "test", EXAMPLES], " passed, 0 failed"),
}


def milliseconds(words, expected):
    # An installed package has its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    began = time.monotonic()
    printed = subprocess.check_output([sys.executable, "-m", "rumbo", *words], env=environment)
    assert expected in printed.decode()
    return round((time.monotonic() - began) * 1000)


@workload
async def commands(rig):
    """Those that need no server, from start to exit: the median of seven runs."""
    await rig.stop_rumbo()
    return {
        f"{name}_ms": statistics.median(milliseconds(*command) for _ in range(7))
        for name, command in _COMMANDS.items()
    }
