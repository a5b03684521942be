"""A private PostgreSQL cluster in the data folder, reached only through a Unix socket."""

import fcntl
import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import psutil
from pydantic import SecretStr

from rumbo.db.programs import postgres_folder
from rumbo.errors import SetupError
from rumbo.logs import log
from rumbo.settings import Settings

_SERVER_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "400",
    "max_wal_size": "4GB",
    # A twelfth of the machine's memory, from 128 MB to 1 GB.
    "shared_buffers": f"{min(max(psutil.virtual_memory().total // 12 >> 20, 128), 1024)}MB",
    "autovacuum_naptime": "15s",
    # An error's details quote the row.
    "log_error_verbosity": "terse",
    "logging_collector": "on",
    "log_filename": "postgresql-%a.log",
    "log_truncate_on_rotation": "on",
}
_SOCKET_PREFIX = "rumbo-postgres-"


@contextmanager
def with_database(settings: Settings) -> Iterator[Settings]:
    """Settings that name a running database: the operator's, or else the embedded one."""
    if settings.database_url:
        if not settings.secret_key:
            raise SetupError(
                "RUMBO_DATABASE_URL needs RUMBO_SECRET_KEY, the same on every machine. "
                "Make one with: openssl rand -base64 32"
            )
        yield settings
        return
    if settings.direct_database_url:
        raise SetupError(
            "RUMBO_DIRECT_DATABASE_URL needs RUMBO_DATABASE_URL, the pooler's address."
        )
    cluster = Cluster(settings.data_dir.resolve())
    with cluster.in_use() as url, cluster.kept_running():
        key = settings.secret_key or SecretStr(cluster.master_key())
        yield settings.model_copy(update={"database_url": SecretStr(url), "secret_key": key})


class Cluster:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.folder = data_dir / "postgres"
        self._last_sockets: Path | None = None

    @contextmanager
    def in_use(self) -> Iterator[str]:
        """The first user starts the server and the last stops it. Locks die with their process."""
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            users = (self.data_dir / "users.lock").open("w")
        except OSError as error:
            raise SetupError(f"Cannot use RUMBO_DATA_DIR: {error}") from None
        with users:
            with self._alone():
                fcntl.flock(users, fcntl.LOCK_SH)
                self.start()
            try:
                yield f"postgresql://rumbo@/postgres?port=5432&host={quote(str(self._sockets()))}"
            finally:
                with self._alone(), suppress(BlockingIOError):
                    fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._stop()

    @contextmanager
    def kept_running(self) -> Iterator[None]:
        """Starts the server again whenever it has died, as nobody else would."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(1):
                if not self._postmaster():
                    log.warning("the embedded PostgreSQL has stopped; starting it again")
                    try:
                        with self._alone():
                            self.start()
                    except (SetupError, OSError) as error:
                        log.error("cannot start the embedded PostgreSQL", error=str(error))

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with (self.data_dir / "change.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def master_key(self) -> str:
        file = self.data_dir / "master.key"
        with self._alone():
            if not file.exists():
                with tempfile.NamedTemporaryFile("w", dir=self.data_dir, delete=False) as draft:
                    print(secrets.token_urlsafe(32), file=draft, flush=True)
                    os.fsync(draft.fileno())
                Path(draft.name).rename(file)
        return file.read_text().strip()

    def start(self) -> None:
        if not self.folder.exists():
            self._create()
        # A server that outlived a killed Rumbo is adopted, once it is ready.
        deadline = time.monotonic() + 300
        while self._postmaster() and time.monotonic() < deadline:
            if self._pid_file()[7:8] == ["ready"]:
                return
            time.sleep(0.1)
        if not self._postmaster():
            self._launch()

    def _launch(self) -> None:
        # After a crash the socket stays where it was, so that running processes find it again.
        sockets = self._sockets()
        if sockets is None or not sockets.is_dir() or sockets.stat().st_uid != self._owner().pw_uid:
            # Not in the data folder, whose path may be too long for a socket.
            sockets = self._hand_over(Path(tempfile.mkdtemp(prefix=_SOCKET_PREFIX, dir="/tmp")))
        for stale in (self.folder / "postmaster.pid", sockets / ".s.PGSQL.5432.lock"):
            stale.unlink(missing_ok=True)
        settings = _SERVER_SETTINGS | {"unix_socket_directories": str(sockets)}
        options = " ".join(f"-c {name}='{value}'" for name, value in settings.items())
        for last in (False, False, False, True):
            try:
                self._run(self.folder, "pg_ctl", "start", "-t300", "-o", options)
                return
            except SetupError as error:
                if last:
                    said = (self.folder / "start.log").read_text()[-1_000:]
                    raise SetupError(f"{error}\n{said}") from None
                # The backends of a killed server take a moment to notice.
                time.sleep(1)

    def _create(self) -> None:
        draft = self.data_dir / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        options = ("--username=rumbo", "--auth=trust", "--encoding=UTF8", "--locale=C")
        self._run(self._hand_over(draft), "initdb", *options)
        draft.rename(self.folder)

    def _stop(self) -> None:
        sockets = self._sockets()
        if self._postmaster():
            try:
                self._run(self.folder, "pg_ctl", "stop", "--mode=fast", "-t30")
            except SetupError:
                # It can hang when asked in the middle of a recovery. Commits are safe on disk.
                self._run(self.folder, "pg_ctl", "stop", "--mode=immediate")
        if sockets and sockets.name.startswith(_SOCKET_PREFIX):
            shutil.rmtree(sockets, ignore_errors=True)

    def _pid_file(self) -> list[str]:
        try:
            return [
                line.strip() for line in (self.folder / "postmaster.pid").read_text().splitlines()
            ]
        except FileNotFoundError:
            return []

    def _sockets(self) -> Path | None:
        """A server that is stopped from outside takes its pid file with it."""
        named = (Path(line) for line in self._pid_file()[4:5] if line)
        self._last_sockets = next(named, self._last_sockets)
        return self._last_sockets

    def _postmaster(self) -> bool:
        """Whether it is running. After a reboot the file's pid may belong to anything."""
        try:
            pid, *_ = self._pid_file()
            process = psutil.Process(int(pid))
            alive = process.status() != psutil.STATUS_ZOMBIE and process.name() == "postgres"
            return alive and process.uids().real == self._owner().pw_uid
        except (ValueError, psutil.Error):
            return False

    def _owner(self) -> pwd.struct_passwd:
        """PostgreSQL refuses to run as root."""
        if self.folder.exists() and (uid := self.folder.stat().st_uid):
            return pwd.getpwuid(uid)
        if os.geteuid() != 0:
            return pwd.getpwuid(os.geteuid())
        names = {user.pw_name: user for user in pwd.getpwall()}
        return names.get("postgres") or names["nobody"]

    def _hand_over(self, folder: Path) -> Path:
        if os.geteuid() == 0:
            os.chown(folder, self._owner().pw_uid, self._owner().pw_gid)
        return folder

    @cached_property
    def _programs(self) -> Path:
        version = self.folder / "PG_VERSION"
        return postgres_folder(int(version.read_text()) if version.exists() else None)

    def _run(self, folder: Path, program: str, *args: str) -> None:
        owner = self._owner() if os.geteuid() == 0 else None
        handle = os.open(folder, os.O_RDONLY)
        # Through an open handle, that user reaches a folder whose parents only root may enter.
        path = f"/proc/self/fd/{handle}" if owner else folder
        output = ("-l", f"{path}/start.log") if "start" in args else ()
        try:
            done = subprocess.run(
                [self._programs / program, "-D", path, *output, *args],
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                start_new_session=True,
                pass_fds=[handle],
                user=owner.pw_uid if owner else None,
                group=owner.pw_gid if owner else None,
                extra_groups=[] if owner else None,
            )
        finally:
            os.close(handle)
        if done.returncode:
            raise SetupError(f"The embedded PostgreSQL failed ({program}): {done.stderr.strip()}")
