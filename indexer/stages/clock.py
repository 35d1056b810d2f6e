"""Times the stages and reports their progress."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from indexer.request import Progress
from indexer.workers import Workers

log = logging.getLogger("indexer.stages")


class Clock:
    def __init__(self, workers: Workers, progress: Progress | None) -> None:
        self.seconds: dict[str, float] = {}
        self._workers = workers
        self._progress = progress or (lambda stage, done, total: None)

    @contextmanager
    def stage(self, name: str) -> Iterator[Workers]:
        """Yields workers that report under the stage's name."""
        started = time.perf_counter()
        self._progress(name, 0, None)
        yield replace(self._workers, report=partial(self._progress, name))
        self.seconds[name] = round(time.perf_counter() - started, 3)
        log.info("%s: done in %.1f s", name, self.seconds[name])
