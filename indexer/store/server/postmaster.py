"""What PostgreSQL's processes say on their socket and in their files, and signals to them."""

import re
import socket
import struct
from contextlib import suppress
from pathlib import Path
from typing import Literal

from indexer.store.server import account, files

Answer = Literal["ready", "wait", "nothing"]


def knock(path: Path) -> Answer:
    """Open a session as libpq would, and read only whether the server says "not now"."""
    startup = b"user\0postgres\0\0"
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(5)
        try:
            connection.connect(str(path))
            connection.sendall(struct.pack("!ihh", 8 + len(startup), 3, 0) + startup)
            reply = connection.recv(4096)
        except FileNotFoundError, ConnectionRefusedError:
            return "nothing"
        except ConnectionError, BlockingIOError, TimeoutError:
            return "wait"
    cannot_connect_now = b"\0C57P03\0"
    return "ready" if reply and cannot_connect_now not in reply else "wait"


def owner(pid_file: Path) -> tuple[str, Path | None]:
    """The postmaster's pid and socket folder, from either of PostgreSQL's two lock files."""
    lines = files.read(pid_file).split("\n")
    return lines[0], Path(lines[4]) if len(lines) > 4 and lines[4] else None


def ask_to_exit(pid_file: Path, *, backends_too: bool, at_once: bool) -> None:
    """Request a shutdown. Busy backends need a signal of their own if the postmaster died."""
    pid, sockets = owner(pid_file)
    if sockets is None or not pid.isdecimal():
        return
    signals = []
    if not Path("/proc/self").exists() or f"cluster_name={sockets.name}" in _title(pid):
        signals.append(f"kill -{'QUIT' if at_once else 'INT'} {pid}")
    if backends_too:
        for process in Path("/proc").glob("[0-9]*"):
            if _title(process.name).startswith(f"postgres: {sockets.name}: "):
                signals.append(f"kill -TERM {process.name}")
    # Sent from the server's account: root must not signal whatever a file of that account names.
    account.run("/bin/sh", "-c", "; ".join(signals))


def _title(pid: str) -> str:
    with suppress(OSError):
        return files.read(Path("/proc", pid, "cmdline"))
    return ""


def telling_line(output: str) -> str:
    """The first complaint in a log, other than our own knocks being turned away."""
    lines = output.strip().splitlines() or ["no message"]
    complaint = "FATAL:(?!  the database system is)|PANIC|error|invalid value|unrecognized"
    telling = (line for line in lines if re.search(complaint, line))
    return " ".join(next(telling, lines[-1]).split("] ", 1)[-1].split())
