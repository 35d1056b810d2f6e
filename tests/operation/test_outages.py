"""The database fails under a run."""

import errno
import os
import select
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import psycopg
import pytest

from indexer import Index
from indexer.errors import DatabaseError
from tests.operation.processes import PATIENCE, complaint, ended, execute, stuck
from tests.samples import snapshot, url_with


def test_a_connection_that_the_server_ends(built, days):
    with stuck(built, days.second) as process:
        execute(built, f"SELECT pg_terminate_backend({process.backend})")
        line = complaint(ended(process), 4)
    assert Index(built).name in line
    days.assert_recovery(built, "terminating connection")


def test_a_connection_that_breaks_without_a_word(built, days, monkeypatch):
    connect, connections = psycopg.connect, []

    def remember(*arguments, **options):
        connections.append(connect(*arguments, **options))
        return connections[-1]

    def cut(stage, done, total):
        if (stage, done) == ("neighbours", 0):
            with socket.socket(fileno=os.dup(connections[0].fileno())) as wire:
                wire.shutdown(socket.SHUT_RDWR)

    monkeypatch.setattr(psycopg, "connect", remember)
    with Index(built) as index, pytest.raises(DatabaseError, match="connection"):
        index.run(days.second, collection="archive", progress=cut)
    days.assert_recovery(built, "connection")


def test_the_second_connection_may_be_idle_for_longer_than_the_server_allows(built):
    def outlast(stage, done, total):
        if (stage, done) == ("descriptors", 0):
            with psycopg.connect(impatient, autocommit=True) as younger:
                assert select.select([younger], [], [], PATIENCE)[0]  # The server's last word.

    impatient = url_with(built, options="-cidle_session_timeout=500")
    assert Index(impatient).run(rebuild=True, until="descriptors", progress=outlast).postings


def test_a_second_connection_that_the_server_ends(built, days):
    def end(stage, done, total):
        if (stage, done) == ("documents", 0):
            execute(
                built,
                """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                   WHERE datname = current_database() AND query LIKE 'SELECT FROM runs %'""",
            )

    with Index(built) as index:
        with pytest.raises(DatabaseError, match="connection"):
            index.run(days.second, collection="archive", progress=end)
        assert snapshot(index) == days.before


@pytest.mark.parametrize("victim", ["backend", "every process"])
def test_a_server_crash(own_server, days, victim):
    with stuck(own_server, days.second) as process, Index(own_server) as index:
        pids = [process.backend]
        if victim == "every process":
            postmaster = int((own_server / "data/postmaster.pid").read_text().split()[0])
            others = index.sql("SELECT pid FROM pg_stat_activity")
            os.kill(postmaster, signal.SIGSTOP)  # Or it would tidy up after its children.
            pids = [*(row["pid"] for row in others), postmaster]
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        assert str(own_server) in complaint(ended(process), 4)
    days.assert_recovery(own_server, "connection")


@pytest.fixture
def small_disk(server_folder):
    disk = server_folder.with_name("disk")
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=400m,mode=755", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("may not mount a tmpfs")
    try:
        yield disk
    finally:
        try:
            Index(disk / "index").db_stop()
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with (disk / "ballast").open("ab") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, ballast.tell() + shutil.disk_usage(disk).free)
    assert shutil.disk_usage(disk).free == 0
    return disk / "ballast"


@pytest.mark.parametrize("outcome", ["refused write", "crash"])
def test_a_full_disk(small_disk, stopped_server, days, cli, outcome):
    folder = shutil.copytree(stopped_server, small_disk / "index")
    with stuck(folder, days.second, "documents") as process:
        ballast = fill(small_disk)
        if outcome == "crash":  # As when the write-ahead log is the first to need room.
            os.kill(process.backend, signal.SIGKILL)
        else:
            blockers = f"unnest(pg_blocking_pids({process.backend}))"
            execute(Index(folder).db_url(), f"SELECT pg_terminate_backend({blockers})")
        line = complaint(ended(process), 4)
    assert str(folder) in line
    assert os.strerror(errno.ENOSPC) in line

    Index(folder).db_stop()
    fill(small_disk)  # The server gave some room back.
    line = complaint(cli("run", "--db", folder), 4)
    assert os.strerror(errno.ENOSPC) in line

    ballast.unlink()
    days.assert_recovery(folder, "")  # The server may have had no room to note the cause.
