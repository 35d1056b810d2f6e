"""Folders for private servers, and stopped servers that all test processes copy."""

import fcntl
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from indexer.store.server import PrivateServer
from tests.operation.processes import execute

HOME_VARIABLE = "TEST_SERVERS_HOME"
MEMORY = Path("/dev/shm")
ROOM_BYTES = 6 << 30


@contextmanager
def _passable(parent):
    """Under root a server runs as another user, who could not enter `tmp_path`."""
    with tempfile.TemporaryDirectory(prefix="indexer-test-", dir=parent) as name:
        Path(name).chmod(0o755)
        yield Path(name)


@contextmanager
def home():
    """Holds a whole run's servers: in memory if it can, where copying and syncing are quick."""
    fits = (
        os.access(MEMORY, os.W_OK)
        and shutil.disk_usage(MEMORY).free >= ROOM_BYTES
        and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    )
    with _passable(MEMORY if fits else "/tmp") as folder:
        os.environ[HOME_VARIABLE] = str(folder)
        yield


@contextmanager
def place():
    """A folder whose servers are stopped before it is deleted."""
    with _passable(os.environ[HOME_VARIABLE]) as folder:
        try:
            yield folder
        finally:
            for lock in list(folder.rglob("indexer.lock")):
                PrivateServer(lock.parent).stop()


def prepared(name, fill):
    """The folder of a stopped server. The first process to ask for it calls `fill(url)`."""
    folder = Path(os.environ[HOME_VARIABLE], name)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with place() as parent:
                server = PrivateServer(parent / name)
                url = server.start()
                # A short write-ahead log leaves less to copy.
                execute(url, "ALTER SYSTEM SET max_wal_size = '32MB'")
                execute(url, "ALTER SYSTEM SET min_wal_size = '32MB'", "SELECT pg_reload_conf()")
                fill(url)
                execute(url, "ALTER SYSTEM RESET ALL")
                server.stop()
                server.folder.rename(folder)
    return folder
