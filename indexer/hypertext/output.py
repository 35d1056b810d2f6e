"""A folder that one command fills again and again, and that may hold other files as well.

The marker file is its journal: a heading, then a JSON line `[name, digest]` for each file. A line
is added before its file appears, and a file appears whole, by renaming. So after any interruption
a file is ours exactly if the journal lists its content under its name. One that the user has
edited or put there is not, and is neither overwritten nor removed.
"""

import fcntl
import json
import logging
import os
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import xxhash

from indexer.errors import BusyError, UsageError
from indexer.markers import OUTPUT_MARKER

_SCRATCH = f"{OUTPUT_MARKER}.tmp"
_CHUNK = 1 << 16
_EMPTY = xxhash.xxh3_64_hexdigest(b"")  # What a power cut leaves of a new file.
_NO_FILE = "not a regular file"

log = logging.getLogger("indexer")


class Changes(NamedTuple):
    """Numbers of files."""

    written: int
    unchanged: int
    removed: int


class Output:
    """Use it in a `with` block: `write` or `copy` each wanted file, then call `finish`.

    Names are relative, with forward slashes. `owner` is the command, and another is refused the
    folder. `notes` are what the owner last gave to `note`; they are as public as the folder is.
    """

    def __init__(self, folder: str | os.PathLike[str], owner: str) -> None:
        if not os.fspath(folder):
            raise UsageError("the output folder's name is empty")
        self.folder, self._owner = Path(folder), owner
        self.notes: dict[str, Any] = {}
        self._earlier: dict[str, tuple[str, ...]] = {}
        self._alike: dict[str, str] = {}  # The earlier names, as a Mac compares them.
        self._wanted: dict[str, str | None] = {}  # None where the file is not ours.
        self._is_folder = {"": True}
        self._in_the_way: list[str] = []
        self._written = self._unchanged = 0

    def __enter__(self) -> Self:
        with self._reporting(""), ExitStack() as stack:
            if self.folder.exists() and not self.folder.is_dir():
                raise UsageError(f"{self.folder}: not a folder; choose another place")
            self.folder.mkdir(parents=True, exist_ok=True)
            self._root = os.open(self.folder, os.O_RDONLY)
            stack.callback(os.close, self._root)
            try:
                fcntl.flock(self._root, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BusyError(f"{self.folder}: is being written; try again later") from None
            except OSError:
                pass  # Some network file systems cannot lock a folder.
            self._journal = self._open(OUTPUT_MARKER, os.O_RDWR | os.O_CREAT | os.O_APPEND)
            stack.callback(os.close, self._journal)
            self._read_journal()
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *failure: object) -> None:
        self._drop_scratch()
        self._close()

    def note(self, **notes: Any) -> None:
        if notes != self.notes:
            self.notes = notes
            with self._reporting(OUTPUT_MARKER):
                self._append(self._heading())

    def write(self, name: str, content: bytes) -> None:
        with self._reporting(name):
            if self._admit(name, digest := xxhash.xxh3_64_hexdigest(content)):
                self._replace(name, digest, [content])

    def copy(self, name: str, source: str | os.PathLike[str]) -> None:
        """As `write`, for a file of any size. An OSError tells that the source cannot be opened."""
        with Path(source).open("rb") as original, self._reporting(name):
            if self._admit(name, digest := _digest(original.fileno())):
                original.seek(0)
                self._replace(name, digest, iter(lambda: original.read(_CHUNK), b""))

    def finish(self) -> Changes:
        """Remove what is no longer wanted. Only then complain of files that were in the way."""
        kept = {name: (digest,) for name, digest in self._wanted.items() if digest}
        lines: dict[str, tuple[str, ...]] = dict(kept)
        alike = {_folded(name): name for name in kept}
        removed, edited = 0, []
        for name in sorted(self._earlier.keys() - self._wanted.keys()):
            with self._reporting(name):
                found = self._found(name) if self._reaches(name, create=False) else None
                if found is None or self._is_same(name, alike.get(_folded(name))):
                    continue
                if found in (*self._earlier[name], _EMPTY):
                    self._remove(name)
                    removed += 1
                else:
                    edited.append(name)
                    lines[name] = self._earlier[name]
        lines |= {name: self._earlier[name] for name in self._in_the_way if name in self._earlier}
        entries = ([name, digest] for name in sorted(lines) for digest in lines[name])
        journal = b"".join(map(_line, [self._heading(), *entries]))
        with self._reporting(OUTPUT_MARKER):
            if self._found(OUTPUT_MARKER) != xxhash.xxh3_64_hexdigest(journal):
                self._replace(OUTPUT_MARKER, None, [journal])
        if edited:
            log.warning("%s: no longer wanted, but edited and so not removed", self._some(edited))
        if self._in_the_way:
            raise UsageError(
                f"{self._some(self._in_the_way)}: left alone, since `indexer {self._owner}` did "
                "not write what is there now; move it away and run again"
            )
        return Changes(self._written, self._unchanged, removed)

    def _read_journal(self) -> None:
        with open(self._journal, "rb", closefd=False) as file:
            for line in file:
                try:
                    entry = json.loads(line)
                except ValueError:  # Cut short by a full disk.
                    continue
                match entry:
                    case {"owner": str(owner)} if owner != self._owner:
                        raise UsageError(
                            f"{self.folder}: holds the output of `indexer {owner}`; "
                            "choose another folder"
                        )
                    case {"notes": dict(notes)}:
                        self.notes = notes
                    case [str(name), str(digest)] if _is_name(name):
                        self._earlier[name] = (*self._earlier.get(name, ()), digest)
                        self._alike[_folded(name)] = name
            if not file.tell():
                self._append(self._heading())
            elif not line.endswith(b"\n"):
                os.write(self._journal, b"\n")

    def _heading(self) -> dict[str, Any]:
        return {"owner": self._owner, "notes": self.notes}

    def _append(self, entry: object) -> None:
        _write(self._journal, _line(entry))

    def _admit(self, name: str, digest: str) -> bool:
        """Take note of a wanted file. Returns whether it must, and may, be written."""
        if not _is_name(name) or name in self._wanted:
            raise ValueError(f"{name!r} is no new name within the folder")
        found = self._found(name) if self._reaches(name, create=True) else _NO_FILE
        known = self._earlier.get(name, ())
        if found and not known and self._is_same(name, alike := self._alike.get(_folded(name), "")):
            known = self._earlier[alike]
        is_ours = found is None or found in known or (found == _EMPTY and bool(known))
        self._wanted[name] = digest if is_ours else None
        if found == digest:
            self._unchanged += 1
            return False
        if is_ours:
            self._written += 1
        else:
            self._in_the_way.append(name)
        return is_ours

    def _replace(self, name: str, digest: str | None, chunks: Iterable[bytes]) -> None:
        """Without a digest it is the journal itself, which must outlast a power cut."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        try:
            scratch = self._open(_SCRATCH, flags)
        except FileExistsError:
            self._drop_scratch()
            scratch = self._open(_SCRATCH, flags)
        try:
            for chunk in chunks:
                _write(scratch, chunk)
            if digest:
                self._append([name, digest])
            else:
                os.fsync(scratch)
        finally:
            os.close(scratch)
        os.replace(_SCRATCH, name, src_dir_fd=self._root, dst_dir_fd=self._root)

    def _drop_scratch(self) -> None:
        with suppress(OSError):
            os.unlink(_SCRATCH, dir_fd=self._root)

    def _open(self, name: str, flags: int) -> int:
        return os.open(name, flags | os.O_NOFOLLOW, 0o666, dir_fd=self._root)

    def _status(self, name: str) -> os.stat_result | None:
        try:
            return os.lstat(name, dir_fd=self._root)
        except FileNotFoundError, NotADirectoryError:
            return None

    def _is_same(self, name: str, other: str | None) -> bool:
        """Whether the file system takes two spellings for one name."""
        first, second = (self._status(name), self._status(other)) if other else (None, None)
        return bool(first and second and os.path.samestat(first, second))

    def _found(self, name: str) -> str | None:
        """The digest of what has this name now, or None if nothing has."""
        if not (status := self._status(name)):
            return None
        if not stat.S_ISREG(status.st_mode):
            return _NO_FILE
        file = self._open(name, os.O_RDONLY)
        try:
            return _digest(file)
        finally:
            os.close(file)

    def _reaches(self, name: str, create: bool) -> bool:
        """Whether all that lies above a name is real folders, and so none is a link."""
        parent = name.rpartition("/")[0]
        if parent not in self._is_folder:
            if not self._reaches(parent, create):
                return False
            if status := self._status(parent):
                self._is_folder[parent] = stat.S_ISDIR(status.st_mode)
            elif create:
                os.mkdir(parent, dir_fd=self._root)
                self._is_folder[parent] = True
        return self._is_folder.get(parent, False)

    def _remove(self, name: str) -> None:
        os.unlink(name, dir_fd=self._root)
        with suppress(OSError):  # The first folder that is not empty ends it.
            while name := name.rpartition("/")[0]:
                os.rmdir(name, dir_fd=self._root)

    def _some(self, names: list[str]) -> str:
        return first_of([self.folder / name for name in names])

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(f"{self.folder / name}: cannot be written: {error.strerror}") from None


def first_of(files: Sequence[str | Path]) -> str:
    """Stands for them all in a message."""
    return f"{files[0]}" + f" and {len(files) - 1:,} more" * (len(files) > 1)


def _is_name(name: str) -> bool:
    parts = name.split("/")
    return (
        {"", ".", ".."}.isdisjoint(parts)
        and "\0" not in name
        and name not in (OUTPUT_MARKER, _SCRATCH)
    )


def _folded(name: str) -> str:
    folded = unicodedata.normalize("NFC", name).casefold()
    return name if folded == name else folded  # One string serves for both.


def _line(entry: object) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _write(file: int, data: bytes) -> None:
    while data:
        data = data[os.write(file, data) :]


def _digest(file: int) -> str:
    digest = xxhash.xxh3_64()
    while chunk := os.read(file, _CHUNK):
        digest.update(chunk)
    return digest.hexdigest()
