"""The machines of a dask.distributed cluster. The run's own threads hand work on and wait for it.

Whatever a worker holds, the coordinator can make again, so a lost worker costs only time.
"""

import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker
from xxhash import xxh3_64_hexdigest

from indexer.errors import SchedulerError
from indexer.workers import Machines, Partitions

MAX_PARTITION_ROWS = 500_000
CONNECT_SECONDS = 10
PATIENCE_SECONDS = 120  # For a cluster that has no worker.
_ATTEMPTS = 5
_POLL_SECONDS = 1
# A KeyError is the scheduler's answer about a worker that has just left.
_LOSSES = CancelledError, KeyError, KilledWorker, OSError


@dataclass(frozen=True, repr=False)
class _Job:
    """One object, so that dask neither looks into the arguments nor writes them to its logs."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __call__(self, *partition: object) -> Any:
        return self.function(*partition, *self.arguments)


class Cluster(Machines):
    def __init__(self, address: str) -> None:
        self._address = address
        # A job's arguments are a shard, and are meant to travel with it.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise SchedulerError(f"cannot reach the scheduler {address}: {error}") from None
        try:
            self.threads = sum(self._retried(self._workers).values())
            own, theirs = _code_digest(), self._client.run(_code_digest, on_error="return")
            if others := sorted(name for name, digest in theirs.items() if digest != own):
                raise SchedulerError(f"install this very release of indexer on {', '.join(others)}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._client.close()

    def call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        job = _Job(function, arguments)
        return self._retried(lambda: self._result(self._submit(job)))

    @contextmanager
    def partition(self, cut: Callable[[int, int], object], rows: int) -> Iterator[Partitions]:
        count = max(len(self._retried(self._workers)), -(-rows // MAX_PARTITION_ROWS))
        spans = list(pairwise(rows * part // count for part in range(count + 1)))
        placed: dict[tuple[int, int], tuple[str, Future[Any]]] = {}
        lock = threading.Lock()

        def ask(job: _Job) -> list[Any]:
            with lock:
                for span in spans:
                    if span not in placed or placed[span][1].status != "finished":
                        holders = [worker for worker, _ in placed.values()]
                        worker = min(sorted(self._workers()), key=holders.count)
                        [held] = self._client.scatter([cut(*span)], [worker], hash=False)
                        placed[span] = worker, held
                # Pinned, or dask would copy partitions to idle workers until each had them all.
                asked = [self._submit(job, placed[span][1], on=placed[span][0]) for span in spans]
            return list(map(self._result, asked))

        try:
            yield lambda function, *arguments: self._retried(lambda: ask(_Job(function, arguments)))
        finally:
            placed.clear()

    def _submit(self, job: _Job, *held: Future[Any], on: str | None = None) -> Future[Any]:
        key = f"{job.function.__name__.strip('_')}-{uuid4().hex}"
        return self._client.submit(job, *held, key=key, workers=on)

    def _result[T](self, future: Future[T]) -> T:
        while True:
            with suppress(TimeoutError):
                return future.result(_POLL_SECONDS)
            self._workers()

    def _workers(self) -> dict[str, int]:
        """The threads of each worker, once there is one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._client.status == "running" and time.monotonic() < deadline:
            if workers := self._client.nthreads():
                return workers
            time.sleep(_POLL_SECONDS)
        cause = "has no worker" if self._client.status == "running" else "has gone"
        raise SchedulerError(f"the scheduler {self._address} {cause}")

    def _retried[T](self, attempt: Callable[[], T]) -> T:
        for _ in range(_ATTEMPTS):
            try:
                return attempt()
            except _LOSSES as error:
                cause = f"{type(error).__name__}: {error}"
                time.sleep(_POLL_SECONDS)  # Until the scheduler has told us what is lost.
                self._workers()
        raise SchedulerError(f"work on {self._address} failed {_ATTEMPTS} times; last with {cause}")


def _code_digest() -> str:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files))
