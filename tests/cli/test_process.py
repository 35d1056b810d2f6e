"""What only a real process shows: pipes, locales, terminals and imports."""

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.samples import generated

PIPED = {"capture_output": False, "stderr": subprocess.PIPE}


@pytest.mark.parametrize("rows", [1, 50_000])
def test_a_closed_pipe_ends_the_command_in_silence(cli, url, rows):
    reader, writer = os.pipe()
    os.close(reader)
    query = f"SELECT generate_series(1, {rows})"
    result = cli("sql", query, "--db", url, stdout=writer, env={"PYTHONUNBUFFERED": ""}, **PIPED)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_stdout_gets_one_line(cli, url):
    with Path("/dev/full").open("w") as full:
        result = cli("sql", "SELECT 1", "--db", url, stdout=full, **PIPED)
    assert result.returncode == 1 and re.fullmatch("indexer: .*No space.*\n", result.stderr)


def test_an_ascii_locale_loses_no_data(cli, url):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "INDEXER_DB": url}
    table, as_json, as_csv = (
        cli("sql", r"SELECT U&'Gr\00F6\00DFe' AS w", "--format", form, env=env, encoding="utf-8")
        for form in ("table", "json", "csv")
    )
    assert table.stdout.endswith("Gr\\xf6\\xdfe\n")
    assert json.loads(as_json.stdout) == [{"w": "Größe"}]
    assert as_csv.stdout.split() == ["w", "Größe"]


def test_a_terminal_gets_bars_and_stdout_only_the_result(url, write_jsonl):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "indexer", "run", "-", "--db", url, "--format", "json"]
    with write_jsonl(generated(16)).open() as records:
        process = subprocess.Popen(
            command,
            stdin=records,
            stdout=subprocess.PIPE,
            stderr=terminal,
            env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"},
        )
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as file, suppress(OSError):  # Linux ends it with EIO.
        while chunk := file.read(4096):
            shown += chunk
    assert json.loads(process.communicate()[0])["added"] == 16
    assert re.search("neighbours .*━", shown.decode()) and b"done in" not in shown


def test_queries_and_help_do_without_the_heavy_libraries(cli, index, url, write_jsonl):
    index.run(write_jsonl(generated(16)))
    env = {"PYTHONPROFILEIMPORTTIME": "1", "INDEXER_DB": url}
    for line in "run --help", "similar d00000", "sql VALUES(1)", "collections", "documents":
        result = cli(*line.split(), env=env)
        imported = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
        assert result.returncode == 0 and "typer" in imported
        assert not imported & {"numba", "numpy", "sqlalchemy"}
        assert ("psycopg" in imported) == ("--help" not in line)


def test_the_site_forks_beside_no_other_thread(index, url, write_jsonl, tmp_path):
    index.run(write_jsonl(generated(16)))
    program = f"""
import os, threading, indexer
from indexer.publishing.site import build, forks
build._FORK_FROM, forks.cores = 0, lambda: 2
os.register_at_fork(before=lambda: print(threading.active_count(), flush=True))
indexer.Index({url!r}).site({str(tmp_path / "site")!r})
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert result.stdout.split() == [b"1", b"1"]
