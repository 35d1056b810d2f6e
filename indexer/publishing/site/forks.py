"""Rendering on several cores. It is Python's work, so threads would not help.

Forked processes share the catalogue, the graph and the vectors, of which started ones would each
need a copy. They only compute: the database and the folder stay with the parent.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, Self

from indexer.cores import cores
from indexer.errors import IndexerError

_MOST = 4  # The parent can read and write for no more.
_AHEAD = 8  # Tasks.
_NEW_OBJECTS = 100_000  # Between collections: rendering makes many, and hardly a cycle.

_inherited: tuple[Callable[[Any], Any], ...] = ()


class Forks:
    """Maps any of `functions`. Without two cores, or on a Mac, this process does the work."""

    def __init__(self, *functions: Callable[[Any], Any], worthwhile: bool) -> None:
        self._functions, self._pool = functions, None
        may_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
        if worthwhile and may_fork and cores() > 1:
            context = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(min(cores(), _MOST), context, _start, functions)

    def __enter__(self) -> Self:
        if self._pool:
            gc.freeze()  # A collection, here or there, would touch and so copy every shared object.
        return self

    def __exit__(self, kind: object, failure: object, trace: object) -> None:
        if self._pool:
            gc.unfreeze()
            self._pool.shutdown(cancel_futures=True)
        if isinstance(failure, BrokenProcessPool):
            raise IndexerError("a rendering process was killed, perhaps for lack of memory")

    def map[T](self, function: Callable[[Any], T], tasks: Iterable[Any]) -> Iterator[T]:
        """The results in order. Work starts at once, and stays a few tasks ahead."""
        if not (pool := self._pool):
            return map(function, tasks)
        number = self._functions.index(function)
        futures = (pool.submit(_call, number, task) for task in tasks)
        return _results(deque(islice(futures, _AHEAD)), futures)


def _results[T](waiting: deque[Future[T]], later: Iterator[Future[T]]) -> Iterator[T]:
    while waiting:
        yield waiting.popleft().result()
        waiting.extend(islice(later, 1))


def _start(*functions: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = functions
    gc.set_threshold(_NEW_OBJECTS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would hold the folder's lock and the snapshot for ever."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _call(number: int, task: Any) -> Any:
    return _inherited[number](task)
