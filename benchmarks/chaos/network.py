"""Hosts on a private network: each a network namespace, joined by a bridge.

The namespaces have no names and no way out. Each lasts as long as its processes, so not even a
killed run leaves one behind.
"""

import shutil
import subprocess
from contextlib import contextmanager

from tests.support.processes import Installation

HUB = "10.77.0.1"
"""The address of the run itself, which holds PostgreSQL and the receivers."""


def why_not():
    """Why hosts cannot be made here, or None."""
    if missing := [name for name in ("ip", "unshare", "nsenter") if not shutil.which(name)]:
        return f"it needs Linux with iproute2 and util-linux; {', '.join(missing)} is missing"
    trial = "ip link add hub type bridge && ip link add one type veth peer name two"
    done = subprocess.run(["unshare", "--net", "sh", "-c", trial], capture_output=True, text=True)
    if done.returncode:
        return f"it needs root, to make network namespaces ({done.stderr.strip()})"
    return None


def _ip(*commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def make_hub():
    """For a process that is in a new namespace."""
    links = subprocess.check_output(["ip", "-o", "link", "show", "up"])
    assert not links, "This must run under `unshare --net`, to leave the machine's network alone."
    _ip(
        "link set lo up",
        "link add hub type bridge",
        f"addr add {HUB}/24 dev hub",
        "link set hub up",
    )


class Host(Installation):
    def __init__(self, folder, number, environment):
        self.name, self.address = f"host{number}", f"10.77.0.{10 + number}"
        (folder / self.name).mkdir()
        super().__init__(folder / self.name, **environment)

    @contextmanager
    def plugged_in(self):
        holding = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
        with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            holder.stdout.readline()
            inside = ["nsenter", "--net", "--target", str(holder.pid)]
            _ip(
                f"link add {self.name} type veth peer name eth0 netns {holder.pid}",
                f"link set {self.name} master hub up",
            )
            address = f"addr add {self.address}/24 dev eth0"
            _ip("link set lo up", address, "link set eth0 up", inside=inside)
            self.command = [*inside, *self.command]
            with self:
                yield self

    def cut_off(self):
        """Its packets vanish, and neither side is told."""
        _ip(f"link set {self.name} nomaster")

    def reconnect(self):
        _ip(f"link set {self.name} master hub")
