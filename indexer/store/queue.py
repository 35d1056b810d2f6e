"""Jobs for one thread, in two lines: the second is served only while the first is empty."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Lock
from typing import Any

_INTERRUPT_SECONDS = 0.05


class Queue:
    """Once a job has failed, every later one fails with it, and so does adding one."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._lines: tuple[dict[Future[Any], Callable[[], Any]], ...] = {}, {}
        self._turns: deque[Future[None]] = deque()
        self._lock = Lock()
        self._failure: BaseException | None = None

    def add(self, job: Callable[[], Any], can_wait: bool = False) -> Future[Any]:
        self.wait(leaving=len(self._turns))
        future: Future[Any] = Future()
        with self._lock:
            self._lines[can_wait][future] = job
        self._turns.append(self._thread.submit(self._serve))
        return future

    def result(self, future: Future[Any]) -> Any:
        """The job moves to the first line, if it is still waiting in the second."""
        with self._lock, suppress(KeyError):
            self._lines[0][future] = self._lines[1].pop(future)
        return future.result()

    def wait(self, leaving: int = 0) -> None:
        """Block until at most `leaving` jobs are still to do."""
        while len(self._turns) > leaving or (self._turns and self._turns[0].done()):
            self._turns[0].result()
            self._turns.popleft()
        if self._failure:
            raise self._failure

    def abandon(self, interrupt: Callable[[], None]) -> None:
        """Interrupts until the job ends, since one between two statements would not notice."""
        self._thread.shutdown(wait=False, cancel_futures=True)
        while begun := [turn for turn in self._turns if not turn.done()]:
            interrupt()
            wait(begun, _INTERRUPT_SECONDS)
        self._thread.shutdown()

    def _serve(self) -> None:
        with self._lock:
            line = self._lines[0] or self._lines[1]
            job = line.pop(future := next(iter(line)))
        try:
            if self._failure:
                raise self._failure
            future.set_result(job())
        except BaseException as error:
            self._failure = error
            future.set_exception(error)


class AtOnce(Queue):
    """Starts no thread: whoever adds a job does it."""

    def add(self, job: Callable[[], Any], can_wait: bool = False) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(job())
        return future
