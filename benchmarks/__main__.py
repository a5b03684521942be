"""Runs workloads against a real `rumbo serve` with its default settings.

python -m benchmarks [NAME ...] [--scale 0.1] [--no-baseline]
"""

import argparse
import json

import uvloop

from benchmarks.rig import WORKLOADS, Rig
from rumbo.discovery import import_folder

import_folder("benchmarks.workloads")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(WORKLOADS))
parser.add_argument("--scale", type=float, default=1, help="multiplies each workload's size")
parser.add_argument("--no-baseline", action="store_true")
options = parser.parse_args()


async def measure(name):
    async with Rig.open(options.scale, not options.no_baseline) as rig:
        print(json.dumps({"workload": name, **await WORKLOADS[name](rig)}), flush=True)


for name in options.names or WORKLOADS:
    uvloop.run(measure(name))
