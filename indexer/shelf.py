"""Keeps arrays for later: in memory up to a budget, and beyond it in a temporary file."""

import mmap
import pickle
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import IO, Any

MEMORY_BYTES = 200_000_000
_ALIGNMENT = 64


class Shelf:
    """The file has no name, so nobody else can open it and it goes with the process."""

    def __init__(self) -> None:
        self._room = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put[T](self, value: T) -> Callable[[], T]:
        """Returns the function that gives the value back."""
        buffers: list[pickle.PickleBuffer] = []
        frame = pickle.dumps(value, 5, buffer_callback=buffers.append)
        with self._lock:
            self._room -= sum(buffer.raw().nbytes for buffer in buffers)
            if self._room >= 0:
                return lambda: value
            file = self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            start, spans = _pad(file, mmap.ALLOCATIONGRANULARITY), []
            for buffer in buffers:
                first = file.tell() - start
                spans.append(slice(first, first + file.write(buffer.raw())))
                size = _pad(file, _ALIGNMENT) - start
            file.flush()

        def load() -> T:
            """Only the pages that are read take memory, and only while the value is in use."""
            view = memoryview(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY, offset=start))
            return pickle.loads(frame, buffers=[view[span] for span in spans])

        return load

    def close(self) -> None:
        if self._file:
            self._file.close()


@dataclass(frozen=True)
class Kept[T]:
    """A value that is being computed or lies on a shelf."""

    future: Future[Callable[[], T]]

    def result(self) -> T:
        return self.future.result()()


@dataclass(frozen=True)
class Results[T](Sequence[T]):
    """Takes each value from its shelf only while it is looked at."""

    kept: Sequence[Kept[T]]

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, position: Any) -> Any:
        return self.kept[position].result()


def _pad(file: IO[bytes], multiple: int) -> int:
    file.write(bytes(-file.tell() % multiple))
    return file.tell()
