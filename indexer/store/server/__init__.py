"""The private server: a PostgreSQL cluster in a folder, started on demand.

A pid file cannot say whether a server runs: it outlives crashes, travels with copies, and its
number is reused. So every process of a server inherits a `flock` on its data folder and another
on its socket folder, and the kernel knows the answer. Clients queue on a third lock, the file
`indexer.lock`, which no child inherits.
"""

import errno
import hashlib
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from indexer.markers import SERVER_LOCK
from indexer.store.server import account, files, postmaster
from indexer.store.server.folder import Folder

SOCKET_ROOT = Path("/tmp")  # Not TMPDIR: cron and a login shell must agree on the place.
PORT = 5432  # Only names the socket.
SOCKET = f".s.PGSQL.{PORT}"
LOG = "server.log"
LOG_LIMIT_BYTES = 1 << 20
FULL_DISK_BYTES = 32 << 20  # Two segments of the write-ahead log.
# PostgreSQL can hang for good if it is asked to stop just as it restarts after a crash. Stopping it
# at once loses nothing: the next start replays the log.
ORDERLY_SECONDS = 15
PATIENCE_SECONDS = 300  # Enough to replay max_wal_size after a crash.


class PrivateServer:
    """The server of one folder. It outlives the process that started it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._folder = Folder(self.folder)

    @property
    def url(self) -> str:
        """Where the server answers while it runs."""
        # The empty values mask PGHOSTADDR and PGOPTIONS. With requirepeer, a URL that was saved
        # somewhere never talks to another account's socket in the same place.
        peer = quote(account.server_account().pw_name, safe="")
        place = f"host={quote(str(self._sockets), safe='')}&port={PORT}"
        return f"postgresql://postgres@/postgres?{place}&requirepeer={peer}&hostaddr=&options="

    def exists(self) -> bool:
        """Whether a cluster was created here."""
        with self._reporting():
            return self._folder.has_cluster()

    def start(self) -> str:
        """Create and start the server as far as needed; return its URL once it takes clients."""
        with self._reporting():
            self._folder.check()
            if not (self.exists() and self._answer() == "ready"):
                with self._folder.turn():
                    if not (self.exists() and self._await_ready()):
                        self._launch()
            log = self._folder.data / LOG
            with suppress(FileNotFoundError), files.opened(log, os.O_WRONLY) as descriptor:
                if os.fstat(descriptor).st_size > LOG_LIMIT_BYTES:
                    os.ftruncate(descriptor, 0)
            return self.url

    def stop(self) -> bool:
        """Shut the server down, rolling back open transactions. True if it was running."""
        with self._reporting():
            if not (self.folder / SERVER_LOCK).exists():
                return self._halt()  # A deleted folder may have left its server behind.
            self._folder.check()
            with self._folder.turn():
                return self._halt()

    def advice_on_crash(self) -> str:
        """A server with no room for its write-ahead log dies without telling its clients why."""
        with self._reporting():
            if shutil.disk_usage(self._folder.data).free < FULL_DISK_BYTES:
                return f"{os.strerror(errno.ENOSPC)}; make room and try again"
            return f"See {self._folder.data / LOG}"

    @property
    def _sockets(self) -> Path:
        digest = hashlib.sha256(os.fsencode(os.path.realpath(self.folder))).hexdigest()
        return SOCKET_ROOT / f"indexer-{os.geteuid()}-{digest[:16]}"

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._folder.failure(
                f"{error}. Mend that, or name another folder with --db."
            ) from error

    def _has_sockets(self) -> bool:
        """Whether the socket folder exists. One that others could enter or replace is an error."""
        sockets = self._sockets
        try:
            found = sockets.lstat()
        except FileNotFoundError:
            return False
        if SOCKET_ROOT.stat().st_mode & (stat.S_IWOTH | stat.S_ISVTX) == stat.S_IWOTH:
            raise self._folder.failure(f"anyone can replace {sockets}. Run chmod +t {SOCKET_ROOT}.")
        if stat.filemode(found.st_mode) != "drwx------" or (
            found.st_uid != os.geteuid() and found.st_uid != account.server_account().pw_uid
        ):
            raise self._folder.failure(
                f"the socket folder {sockets} is not private. Have it removed."
            )
        return True

    def _answer(self) -> postmaster.Answer:
        """What this folder's own server says on its socket."""
        data, sockets = self._folder.data, self._sockets
        if not (files.in_use(data) and self._has_sockets()):
            return "nothing"
        _, its_sockets = postmaster.owner(data / "postmaster.pid")
        return postmaster.knock(sockets / SOCKET) if its_sockets == sockets else "nothing"

    def _await_ready(self, *, launched: bool = False) -> bool:
        """Sit out start-up, recovery or shutdown. False if there is no server to wait for."""
        for _ in self._polls("does not accept connections"):
            answer = self._answer()
            is_starting = launched and answer == "nothing" and files.in_use(self._folder.data)
            if answer != "wait" and not is_starting:
                break
        return answer == "ready"

    def _polls(self, complaint: str) -> Iterator[float]:
        began = time.monotonic()
        while (waited := time.monotonic() - began) < PATIENCE_SECONDS:
            yield waited
            time.sleep(0.01 if waited < 1 else 0.2)
        advice = f"See {self._folder.data / LOG}, then try again."
        raise self._folder.failure(f"it {complaint} after {PATIENCE_SECONDS} s. {advice}")

    def _halt(self) -> bool:
        """End whatever uses our data or our socket: two servers, if folders changed places."""
        was_running = False
        if self.exists() and not self._folder.original():
            was_running = self._vacate(self._folder.data / "postmaster.pid")
        if self._has_sockets():
            was_running |= self._vacate(self._sockets / f"{SOCKET}.lock")
            shutil.rmtree(self._sockets)
        return was_running

    def _vacate(self, pid_file: Path) -> bool:
        """Stop the server that holds the pid file's folder. False if none does."""
        was_in_use = files.in_use(pid_file.parent)
        for waited in self._polls("has not stopped"):
            if not files.in_use(pid_file.parent):
                break
            postmaster.ask_to_exit(
                pid_file, backends_too=waited > 0.5, at_once=waited > ORDERLY_SECONDS
            )
        return was_in_use

    def _launch(self) -> None:
        self._halt()
        programs = self._folder.prepare()
        data, sockets = self._folder.data, self._sockets
        sockets.mkdir(mode=0o700)
        account.hand_over(sockets)
        self._has_sockets()  # For its checks.
        with files.using(data) as data_lock, files.using(sockets) as socket_lock:
            os.fchmod(data_lock, os.fstat(data_lock).st_mode & 0o700)  # Copies may lose the mode.
            account.hand_over(data)
            (data / "postmaster.pid").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                (data / LOG).replace(data / f"{LOG}.old")
            # pg_ctl passes its arguments through a shell, so the user's path stays out of them.
            options = f"-h '' -p {PORT} -k {sockets} --cluster_name={sockets.name}"
            launch = account.run(
                *(programs / "pg_ctl", "start", "--no-wait", "-s", "-D.", "-l", LOG, "-o", options),
                cwd=data,
                inherit=(data_lock, socket_lock),
            )
        if not self._await_ready(launched=True):
            cause = postmaster.telling_line(files.read(data / LOG) or launch.stdout)
            raise self._folder.failure(
                f"it did not start ({cause}). See {data / LOG}, and mend that."
            )
