"""Breaks things during a campaign, and checks Rumbo's guarantees afterwards.

python -m benchmarks.chaos [faults] [machines] [--people 100000] [--seed 1]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import uvloop

from benchmarks.chaos.faults import FAULTS
from benchmarks.chaos.machines import Machines
from benchmarks.chaos.network import why_not
from benchmarks.chaos.run import RECOVERY_SECONDS, Plan, Run

PARTS = ("faults", "machines")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help="faults, machines; by default both")
parser.add_argument("--people", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--fault", action="append", choices=FAULTS, help="only this; repeatable")
parser.add_argument("--short", action="store_true", help="the form that the tests run")
parser.add_argument("--logs", type=Path, help="a folder in which to keep the processes' output")
parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"There is no part {unknown.pop()}.")


def say(line):
    print(f"  {line}", file=sys.stderr, flush=True)


def play(part, make):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            figures = uvloop.run(make(folder))
        finally:
            if options.logs:
                options.logs.mkdir(parents=True, exist_ok=True)
                for file in folder.rglob("output-*.txt"):
                    kept = "-".join((part, *file.relative_to(folder).parts))
                    (options.logs / kept).write_bytes(file.read_bytes())
    print(json.dumps({"chaos": part, **figures}), flush=True)
    if max(figures["recovered_in_seconds"].values()) > RECOVERY_SECONDS:
        sys.exit(f"A recovery took more than {RECOVERY_SECONDS} s.")


def faults():
    plan = Plan.short() if options.short else Plan.full(options.people, options.fault or FAULTS)
    play("faults", lambda folder: Run(plan, options.seed, folder, say)())


def machines():
    if options.inside:
        play("machines", lambda folder: Machines(folder, say)())
    elif reason := why_not():
        print(f"NOT RUN: several machines, as {reason}.", file=sys.stderr)
        sys.exit(1 if options.parts else 0)
    else:
        logs = ["--logs", options.logs] if options.logs else []
        again = [sys.executable, "-m", "benchmarks.chaos", "machines", "--inside", *logs]
        sys.exit(subprocess.call(["unshare", "--net", *again]))


for name, part in (("faults", faults), ("machines", machines)):
    if name in (options.parts or PARTS):
        part()
