"""Parsing in other processes, so that it uses all cores and a crash or hang costs one file.

The standard pools and loky fail every pending task when one process dies, and cannot time out a
task. Here each process has a thread that hands it one task at a time through a pipe.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from indexer.cores import cores
from indexer.sources import formats
from indexer.sources.formats import Format, Outcome
from indexer.sources.options import Options

HANDFUL = 40  # So many files are parsed sooner than processes are started.
SECONDS, SECONDS_PER_MB = 120, 5  # For one file.
MANY_CHEAP = 2_000  # The same for cheap files, which are then sent in bundles.
_BUNDLE = 100
_SMALL_BYTES = 1_000_000
_SERVE = (
    f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as p; p.serve(int(sys.argv[1]))"
)


class Pool:
    """Starts processes only as they are needed. Close it after use."""

    def __init__(self, options: Options) -> None:
        self._size = options.processes or cores()
        self._threads = ThreadPoolExecutor(self._size, "indexer-parser")
        self._options = options
        self._costly = self._cheap = 0
        self._bundle: _Bundle | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._processes: list[_Process] = []
        self._idle: list[_Process] = []

    def parse(self, kind: Format, key: str, data: bytes) -> Outcome | Future[Outcome] | Bundled:
        task = partial(formats.parse, kind, key, data, self._options)
        self._cheap += kind.cheap
        if (
            not kind.cheap
            or self._cheap <= MANY_CHEAP
            or self._size == 1
            or len(data) > _SMALL_BYTES
        ):
            return self.run(kind, len(data), task)
        if not self._bundle or self._bundle.future:
            self._bundle = _Bundle(lambda tasks: self._threads.submit(self._apart, 0, tasks))
        self._bundle.tasks.append(task)
        if len(self._bundle.tasks) == _BUNDLE:
            self._bundle.send()
        return Bundled(self._bundle, len(self._bundle.tasks) - 1)

    def run[T](
        self, kind: Format, size: int, task: Callable[[], T]
    ) -> T | Outcome | Future[T | Outcome]:
        """Do a task that parses `size` bytes. An `Outcome` tells that it crashed or hung."""
        self._costly += not kind.cheap
        if not kind.cheap and self._costly > HANDFUL and self._size > 1:
            return self._threads.submit(self._apart, size, task)
        if not kind.cheap and (kind.fragile or size > _SMALL_BYTES):
            return self._apart(size, task)
        return task()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes:
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()

    def _apart[T](self, size: int, task: Callable[[], T]) -> T | Outcome:
        with self._lock:
            if self._closed:
                return Outcome()
            if not self._idle:
                self._processes.append(_Process())
                self._idle.append(self._processes[-1])
            process = self._idle.pop()
        seconds = SECONDS + SECONDS_PER_MB * size // 10**6
        try:
            outcome = process.ask(seconds, task)
        except OSError, EOFError, pickle.UnpicklingError:
            with self._lock:
                self._processes.remove(process)
            hung = process.close() == -signal.SIGALRM
            cause = f"was stopped after {seconds} s" if hung else "crashed"
            return Outcome(problem=f"its parser {cause}; is the file damaged?", lasting=False)
        self._idle.append(process)
        return outcome


class _Bundle:
    """Cheap tasks that go to a process together: when it is full, or when one is waited for."""

    def __init__(self, submit: Callable[[Callable[[], list[Outcome]]], Future[Any]]) -> None:
        self.tasks: list[Callable[[], Outcome]] = []
        self.future: Future[list[Outcome] | Outcome] | None = None
        self._submit = submit

    def send(self) -> Future[list[Outcome] | Outcome]:
        self.future = self.future or self._submit(partial(_all, self.tasks))
        return self.future


class Bundled(NamedTuple):
    """Serves as the future of one task in a bundle."""

    bundle: _Bundle
    position: int

    def done(self) -> bool:
        return bool(self.bundle.future and self.bundle.future.done())

    def result(self) -> Outcome:
        outcomes = self.bundle.send().result()
        return outcomes if isinstance(outcomes, Outcome) else outcomes[self.position]


def _all[T](tasks: Sequence[Callable[[], T]]) -> list[T]:
    return [task() for task in tasks]


class _Process:
    """A parser in a process group and a temporary folder of its own, both shared by LibreOffice."""

    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="indexer-parser-")
        self._child = subprocess.Popen(
            [sys.executable, "-c", _SERVE, str(os.getpid()), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"TMPDIR": self._folder},
            start_new_session=True,
        )

    def ask[T](self, seconds: int, task: Callable[[], T]) -> T:
        assert self._child.stdin
        assert self._child.stdout
        pickle.dump((seconds, task), self._child.stdin)
        self._child.stdin.flush()
        return pickle.load(self._child.stdout)

    def kill(self) -> None:
        if self._child.returncode is None:  # Until it is waited for, the id is still its own.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)

    def close(self) -> int:
        self.kill()
        with suppress(BrokenPipeError), self._child:
            pass  # Closes the pipes.
        shutil.rmtree(self._folder, ignore_errors=True)
        return self._child.wait()


def serve(parent: int) -> None:
    """A parser process's life. The alarm ends it even inside a library that holds the GIL."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    threading.Thread(target=_follow, args=[parent]).start()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            seconds, task = pickle.load(sys.stdin.buffer)
            signal.alarm(seconds)
            outcome = task()
            signal.alarm(0)
            pickle.dump(outcome, answers)
            answers.flush()


def _follow(parent: int) -> None:
    """End with the run, however that ends."""
    while os.getppid() == parent and threading.main_thread().is_alive():
        time.sleep(0.1)
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
