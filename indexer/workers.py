"""Work cut into shards and mapped over an executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

from indexer.ragged import Array

T = TypeVar("T")


@dataclass(frozen=True)
class Workers:
    """No result depends on the executor or on the shard size."""

    executor: Executor
    shard_size: int = 2048
    report: Callable[[int, int | None], None] = lambda done, total: None

    def map(self, function: Callable[[Array], T], rows: Array) -> Iterator[T]:
        """Apply `function` to consecutive shards of `rows` and yield the results in order."""
        starts = range(0, len(rows), self.shard_size)
        shards = [rows[start : start + self.shard_size] for start in starts]
        for start, result in zip(starts, self.executor.map(function, shards), strict=True):
            self.report(min(start + self.shard_size, len(rows)), len(rows))
            yield result
