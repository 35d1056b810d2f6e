"""Work cut into shards and mapped over threads, which may hand it on to other machines."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from indexer.cores import cores
from indexer.errors import UsageError
from indexer.ragged import Array
from indexer.shelf import Kept, Shelf
lazy from indexer.scheduler import Cluster

# A thread that feeds PostgreSQL or a kernel needs the interpreter briefly and often. At Python's
# default of 5 ms it would mostly wait for the thread that parses.
_SWITCH_SECONDS = 0.0002
_MAX_WAITING_THREADS = 64
# Few rows are cut finer, so that they too keep several threads busy.
_LEAST_SHARDS = 8
_LEAST_ROWS = 128

# Calls a function with each partition and the further arguments, and lists the results in order.
Partitions = Callable[..., list[Any]]


def whole(partition: object) -> Partitions:
    return lambda function, *arguments: [function(partition, *arguments)]


class Machines:
    """Where pure functions of arrays run. This class stands for the calling thread alone."""

    threads = 0  # How many calls they can work on at once, besides those made here.

    def close(self) -> None:
        """Ends the calls that are under way."""

    def call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)

    @contextmanager
    def partition(self, cut: Callable[[int, int], object], rows: int) -> Iterator[Partitions]:
        """`cut` gives what a machine must hold to answer for the rows from one to another."""
        yield whole(cut(0, rows))


@dataclass(frozen=True)
class Workers:
    """No result depends on the executor, the shard size or the machines."""

    executor: Executor
    shard_size: int = 2048
    report: Callable[[int, int | None], None] = lambda done, total: None
    machines: Machines = field(default_factory=Machines)
    shelf: Shelf = field(default_factory=Shelf)

    def start[T](self, function: Callable[..., T], *arguments: Any) -> Kept[T]:
        """Call a pure function in the background, and keep its result on the shelf."""

        def computed() -> Callable[[], T]:
            return self.shelf.put(self.machines.call(function, *arguments))

        return Kept(self.executor.submit(computed))

    def map[T](self, function: Callable[[Array], T], rows: Array) -> Iterator[T]:
        """Apply `function` to consecutive shards of `rows` and yield the results in order."""
        size = min(self.shard_size, max(len(rows) // _LEAST_SHARDS + 1, _LEAST_ROWS))
        starts = range(0, len(rows), size)
        shards = [rows[start : start + size] for start in starts]
        for start, result in zip(starts, self.executor.map(function, shards), strict=True):
            self.report(min(start + size, len(rows)), len(rows))
            yield result


@contextmanager
def started(
    threads: int | None = None, shard_size: int = Workers.shard_size, scheduler: str | None = None
) -> Iterator[Workers]:
    """By default with one thread for each core, here and on the scheduler's machines."""
    machines = _cluster(scheduler) if scheduler else Machines()
    threads = threads or cores() + min(machines.threads, _MAX_WAITING_THREADS)
    workers = Workers(ThreadPoolExecutor(threads, "indexer-worker"), shard_size, machines=machines)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield workers
    finally:
        sys.setswitchinterval(interval)
        machines.close()
        workers.executor.shutdown(cancel_futures=True)
        workers.shelf.close()


def _cluster(scheduler: str) -> Machines:
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs dask: install indexer with its extra [distributed]")
    return Cluster(scheduler)
