"""Progress on stderr: bars on a terminal, and plain log lines anywhere else."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import progress
lazy from rich.console import Console

from indexer.cli.output import printable
from indexer.request import Progress


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # `sys.stderr` is looked up late: while bars show, it is a proxy that prints above them.
        warning = "warning: " if record.levelno >= logging.WARNING else ""
        stamp = "" if sys.stderr.isatty() else time.strftime("%Y-%m-%d %H:%M:%S ")
        print(f"{stamp}{warning}{printable(record.getMessage())}", file=sys.stderr, flush=True)


def show_log(quiet: bool = False) -> None:
    log = logging.getLogger("indexer")
    log.handlers = [_Handler()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    # A scheduler that has gone is told in one line, and not in dask's tracebacks as well.
    os.environ.setdefault("DASK_LOGGING", "{'distributed': 50, 'distributed.client': 50}")


@contextmanager
def progress_bars(quiet: bool) -> Iterator[Progress | None]:
    if quiet or not sys.stderr.isatty():
        yield None
        return

    logging.getLogger("indexer.stages").setLevel(logging.WARNING)  # The bars say the same.
    bars = progress.Progress(
        "{task.description:<11}",
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        "{task.fields[count]}",
        console=Console(stderr=True),
        redirect_stdout=False,
    )
    tasks: dict[str, progress.TaskID] = {}

    def finish() -> None:
        for task in tasks.values():
            bars.update(task, total=1, completed=1)

    def report(stage: str, done: int, total: int | None) -> None:
        if stage not in tasks:
            finish()
            tasks[stage] = bars.add_task(stage, total=None, count="")
        # One more than the total: a stage is done when the next one starts.
        count = f"{done:,}" if done else ""
        bars.update(tasks[stage], completed=done, total=total and total + 1, count=count)

    with bars:
        yield report
        finish()
