"""Runs a Python module in a process of its own, and takes its time and peak memory."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.quality import Neighbours

# On Linux a child's ru_maxrss starts at the size of its parent, and ours holds a whole corpus.
# So a bare interpreter, smaller than anything we measure, stands in between as the parent.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
                       file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
_PROJECT = Path(__file__).parent.parent


class ProcessError(Exception):
    """A measured process failed. The message holds its command and its output."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Result:
    cost: Cost
    neighbours: Neighbours


def run_module(module: str, *arguments: str | Path, python: str = sys.executable) -> Cost:
    """The cost of `python -m MODULE ARGUMENTS`, from start to exit. Paths must be absolute."""
    command = [python, "-m", module, *map(str, arguments)]
    # A file, because a server that the command leaves running could hold a pipe open.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        launcher = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command],
            cwd=_PROJECT,
            stdout=subprocess.PIPE,
            stderr=output,
        )
        if launcher.returncode:
            output.seek(0)
            raise ProcessError(f"`{' '.join(command)}` failed:\n{output.read()}")
    seconds, maxrss = launcher.stdout.split()
    return Cost(float(seconds), int(maxrss) * _MAXRSS_UNIT)


def answered(module: str, *arguments: str | Path, python: str = sys.executable) -> Result:
    """For a module that times itself, and writes seconds and neighbours to its last argument."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        process = run_module(module, *arguments, answer, python=python)
        seconds, neighbours = json.loads(answer.read_text())
    return Result(Cost(seconds, process.peak_bytes), neighbours)
