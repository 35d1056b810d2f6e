"""Runs as real processes, brought to a halt at a chosen point."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psycopg

from indexer import Index
from indexer.settings import STAGES
from tests.samples import ROOT

STOPS = (*STAGES, "storing")
PATIENCE = 60  # Seconds after which a test gives up, so that a hang is a failure.

_STEPPER = """
import sys
from indexer import Index

begun = set()

def pause(stage, done, total):
    if stage not in begun:
        begun.add(stage)
        print(stage, flush=True)
        sys.stdin.readline()

db, source, *flags = sys.argv[1:]
Index(db).run(source, collection="archive", progress=pause, **dict.fromkeys(flags, True))
"""


@contextmanager
def started(*arguments):
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        text=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        # A test runner in the background ignores SIGINT, and its children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def stepping(db, source, *flags):
    """A run that pauses as each stage begins, until `stages` is asked for the next one."""
    return started("-c", _STEPPER, db, source, *flags)


def stages(process):
    for line in process.stdout:
        yield line.strip()
        print(file=process.stdin, flush=True)


@contextmanager
def stuck(db, source, view="links"):
    """`indexer run`, inside a statement that writes to `view` and cannot end before the block."""
    with Index(db) as watcher, Index(db) as blocker:
        blocker.sql(f"BEGIN; LOCK indexer.{view} IN SHARE MODE")
        command = ("run", source, "--collection", "archive", "--quiet", "--db", db)
        with started("-m", "indexer", *command) as process:
            wait_for(lambda: process.poll() is not None or waiting_backends(watcher))
            assert process.poll() is None, process.stderr.read()
            [process.backend] = waiting_backends(watcher)
            yield process


def waiting_backends(index):
    query = """SELECT pid FROM pg_stat_activity
               WHERE datname = current_database() AND wait_event = 'relation'"""
    return [row["pid"] for row in index.sql(query)]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(process):
    stdout, stderr = process.communicate(timeout=PATIENCE)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def complaint(result, exit_code):
    """The one line that a failed command printed."""
    assert (result.returncode, result.stdout) == (exit_code, ""), result.stderr
    [line] = result.stderr.splitlines()
    return line


def execute(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)
