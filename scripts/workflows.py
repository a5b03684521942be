"""Checks the GitHub workflows with actionlint."""

import os
import subprocess
import sys

from console import ROOT, path_with

environment = os.environ | {"PATH": path_with("actionlint 1.*")}
files = sorted(ROOT.glob(".github/workflows/*.yml"))
sys.exit(subprocess.run(["actionlint", *files], env=environment).returncode)
