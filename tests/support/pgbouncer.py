"""A real PgBouncer in transaction mode, in front of a cluster's Unix socket."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")

_CONFIG = """
[databases]
* = host={sockets} port=5432
[pgbouncer]
unix_socket_dir = {folder}
listen_port = 5432
auth_type = trust
auth_file = {folder}/users.txt
pool_mode = transaction
default_pool_size = {size}
server_round_robin = 1
server_login_retry = 1
"""


@contextmanager
def pgbouncer(database_url, size=10, more_config=""):
    """Gives the same URL, through the pooler."""
    address = urlsplit(database_url)
    [sockets] = parse_qs(address.query)["host"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "users.txt").write_text(f'"{address.username}" ""\n')
        config = folder / "pgbouncer.ini"
        config.write_text(_CONFIG.format(sockets=sockets, folder=folder, size=size) + more_config)
        # It refuses to run as root. The cluster's owner can reach both sockets.
        owner = Path(sockets).stat().st_uid
        os.chown(folder, owner, -1)
        process = subprocess.Popen([PROGRAM, "--quiet", config], user=owner)
        try:
            while not (folder / ".s.PGSQL.5432").exists():
                assert process.poll() is None, "PgBouncer did not start."
                time.sleep(0.02)
            yield database_url.replace(sockets, name)
        finally:
            process.kill()
            process.wait()
