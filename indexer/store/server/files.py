"""Locks on folders, and one-line files that survive a crash."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def in_use(folder: Path) -> bool:
    """Whether some process holds the lock of `using`."""
    try:
        with opened(folder, os.O_RDONLY) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def using(folder: Path) -> Iterator[int]:
    """Lock a folder until the block has ended and every heir of the descriptor has exited."""
    with opened(folder, os.O_RDONLY) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor


@contextmanager
def opened(path: Path, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags | os.O_NOFOLLOW, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).removesuffix("\n")
    except FileNotFoundError, NotADirectoryError:
        return ""


def write(path: Path, line: str | Path) -> None:
    draft = path.with_name(f"{path.name}.new")
    with opened(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) as descriptor:
        os.write(descriptor, os.fsencode(line) + b"\n")
        os.fchmod(descriptor, 0o644)
        os.fsync(descriptor)
    publish(draft, path)


def publish(draft: Path, path: Path) -> None:
    draft.replace(path)
    with opened(path.parent.resolve(), os.O_RDONLY) as parent:
        os.fsync(parent)
