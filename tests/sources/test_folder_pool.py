"""Real processes. A script named like LibreOffice plays the parser that crashes or hangs."""

import os
import select
import subprocess
import sys
import tempfile

import pytest

from benchmarks.readers import WRITERS
from indexer.sources import folder, pool
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints
from tests.samples import ROOT

SCRIPT = """
import pathlib, sys
from indexer.sources import folder
print(folder.parse_file(pathlib.Path(sys.argv[1]))[0].title)
"""


def read(root, **options):
    return list(folder.read(root, Options(**options), Fingerprints({}, {}, 0)))


def fill(root, extension, count=1):
    for number in range(count):
        data = WRITERS[extension](f"Number {number}", ["Some text."] * (1 + number % 7 * 20))
        (root / f"{extension}{number:03}.{extension}").write_bytes(data)


@pytest.fixture
def started(monkeypatch):
    processes, start = [], subprocess.Popen

    def recording(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", recording)
    return processes


@pytest.fixture
def soffice(tmp_path, monkeypatch):
    def install(commands):
        (program := tmp_path / "soffice").write_text(f"#!/bin/sh\n{commands}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        fill(tmp_path, "rtf")

    return install


def test_results_do_not_depend_on_the_processes(tmp_path, started):
    fill(tmp_path, "html", pool.HANDFUL + 30)
    fill(tmp_path, "txt", 5)
    alone = read(tmp_path, processes=1)
    assert (len(alone), started) == (pool.HANDFUL + 35, [])
    assert read(tmp_path, processes=2) == alone
    assert [process.returncode is not None for process in started] == [True, True]


def test_many_cheap_files_go_in_bundles(tmp_path, monkeypatch, started):
    monkeypatch.setattr(pool, "MANY_CHEAP", 10)
    fill(tmp_path, "txt", 130)
    assert read(tmp_path, processes=2) == read(tmp_path, processes=1)
    assert started


def test_few_or_cheap_files_start_nothing(tmp_path, started):
    fill(tmp_path, "html", 5)
    fill(tmp_path, "txt", 2 * pool.HANDFUL)
    assert len(read(tmp_path, processes=2)) == 5 + 2 * pool.HANDFUL
    assert not started


@pytest.mark.parametrize("handful", [0, 40])
@pytest.mark.parametrize(
    ("commands", "cause"), [("kill -KILL $PPID", "crashed"), ("kill -ALRM $PPID", "was stopped")]
)
def test_a_dying_parser_costs_one_file(tmp_path, monkeypatch, soffice, commands, cause, handful):
    soffice(commands)
    (tmp_path / "z.pdf").write_bytes(WRITERS["pdf"]("Wax", ["Bees make it and build with it."]))
    monkeypatch.setattr(pool, "HANDFUL", handful)
    problem, record = read(tmp_path, processes=2)
    assert cause in problem.message
    assert (problem.fingerprint, record.document.title) == (None, "Wax")


def test_a_hanging_parser_is_stopped(tmp_path, monkeypatch, soffice):
    soffice("sleep 600")
    monkeypatch.setattr(pool, "SECONDS", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    [problem] = read(tmp_path)
    assert "stopped after 1 s" in problem.message
    assert not list(tmp_path.glob("indexer-parser-*"))


def run_script(tmp_path, name):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path)}
    command = [sys.executable, script, tmp_path / name]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)


def test_a_script_needs_no_main_guard(tmp_path):
    fill(tmp_path, "pdf")
    assert run_script(tmp_path, "pdf000.pdf").communicate()[0] == b"Number 0\n"


def test_nothing_outlives_a_killed_run(tmp_path, soffice):
    os.mkfifo(pipe := tmp_path / "pipe")
    soffice(f"exec sleep 600 > '{pipe}'")
    with run_script(tmp_path, "rtf000.rtf") as run, pipe.open("rb") as held_by_soffice:
        assert list(tmp_path.glob("indexer-parser-*"))
        run.kill()
        assert select.select([held_by_soffice], [], [], 60)[0]
    assert not list(tmp_path.glob("indexer-parser-*"))
