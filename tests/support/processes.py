"""The real `rumbo` command, in a data folder of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil

from rumbo.db.embedded import Cluster


class Installation:
    def __init__(self, folder, **environment):
        self.folder = folder
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("RUMBO_")}
        own = {"RUMBO_DATA_DIR": str(folder / "data"), "RUMBO_ALLOWED_HOSTS": "127.0.0.1"}
        self.environment = inherited | own | environment
        self.command = [sys.executable, "-m", "rumbo"]
        self.processes = []

    def run(self, *arguments):
        command = [*self.command, *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def create_project(self, *options):
        done = self.run("project", "create", "Shop", "--timezone", "UTC", "--json", *options)
        assert done.returncode == 0, done.stderr
        return SimpleNamespace(**json.loads(done.stdout))

    def spawn(self, *arguments):
        output = self.folder / f"output-{len(self.processes)}.txt"
        with output.open("w") as file:
            process = subprocess.Popen(
                [*self.command, *arguments],
                env=self.environment,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        process.output = output
        self.processes.append(process)
        return process

    def wait_for(self, process, pattern, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := re.search(pattern, process.output.read_text(), re.S)):
            alive = process.poll() is None and time.monotonic() < deadline
            assert alive, process.output.read_text()
            time.sleep(0.05)
        return found

    def serve(self, workers=1, port=0):
        process = self.spawn("serve", "--port", str(port), "--workers", str(workers))
        process.url = self.wait_for(process, r"serving on (\S+)")[1]
        self.wait_for(process, rf"(worker ready.*){{{workers}}}")
        return process

    def workers_of(self, process):
        return psutil.Process(process.pid).children()

    def interrupt(self, process):
        """As Ctrl-C does: to the whole process group."""
        os.killpg(process.pid, signal.SIGINT)
        return process.wait(90)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if (self.folder / "data/postgres/postmaster.pid").exists():
            with Cluster(self.folder / "data").in_use():
                pass
