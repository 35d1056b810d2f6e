"""Work cut into shards and mapped over threads, which may hand it on to other machines."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from indexer.ragged import Array
from indexer.shelf import Kept, Shelf

T = TypeVar("T")

# Calls a function with each partition and the further arguments, and lists the results in order.
Partitions = Callable[..., list[Any]]


def whole(partition: object) -> Partitions:
    return lambda function, *arguments: [function(partition, *arguments)]


class Machines:
    """Where pure functions of arrays run. This class stands for the calling thread alone."""

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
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

    def start(self, function: Callable[..., T], *arguments: Any) -> Kept[T]:
        """Call a pure function in the background, and keep its result on the shelf."""

        def computed() -> Callable[[], T]:
            return self.shelf.put(self.machines.call(function, *arguments))

        return Kept(self.executor.submit(computed))

    def map(self, function: Callable[[Array], T], rows: Array) -> Iterator[T]:
        """Apply `function` to consecutive shards of `rows` and yield the results in order."""
        starts = range(0, len(rows), self.shard_size)
        shards = [rows[start : start + self.shard_size] for start in starts]
        for start, result in zip(starts, self.executor.map(function, shards), strict=True):
            self.report(min(start + self.shard_size, len(rows)), len(rows))
            yield result
