"""The private server, with real clusters and real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from indexer.errors import DatabaseError
from indexer.store.server import LOG_LIMIT_BYTES, PrivateServer, account, binaries
from tests import servers

root_only = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

REPOSITORY = Path(__file__).parents[2]
CLIENT = """
import pathlib, sys
from indexer.store.server import PrivateServer, account
account.SERVICE_HOME = pathlib.Path(sys.argv[2])
print(PrivateServer(pathlib.Path(sys.argv[1])).start(), flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module", autouse=True)
def service_home():
    """Keeps root's data out of /var/lib, and the umask from deciding where it goes."""
    umask = os.umask(0o022)
    with servers.place() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(account, "SERVICE_HOME", folder / "indexer")
        yield
    os.umask(umask)


@pytest.fixture(scope="module")
def template():
    """A stopped cluster to copy, which is much faster than initdb."""
    return servers.prepared(
        "notes", lambda url: query(url, "create table notes as select 'kept' as note")
    )


@pytest.fixture
def place():
    with servers.place() as folder:
        yield folder


@pytest.fixture
def server(template, place):
    return PrivateServer(shutil.copytree(template, place / "db"))


@pytest.fixture
def closed_home(place):
    (place / "home").mkdir(mode=0o700)
    return place / "home"


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def note(server):
    return query(server.start(), "select note from notes")


def sockets(url):
    return Path(conninfo_to_dict(url)["host"])


def postmaster(server):
    return int((server.folder / "data/postmaster.pid").read_text().split()[0])


def client(folder):
    return subprocess.Popen(
        [sys.executable, "-c", CLIENT, folder, account.SERVICE_HOME],
        env={"PYTHONPATH": os.pathsep.join([str(REPOSITORY), *sys.path])},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        text=True,
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def fake_installation(folder, version):
    folder.mkdir(parents=True)
    for name in ("initdb", "pg_ctl", "postgres"):
        (folder / name).write_text(f"#!/bin/sh\necho '{name} (PostgreSQL) {version}'\n")
        (folder / name).chmod(0o755)
    return folder


def test_life_cycle_in_an_awkward_path(place):
    server = PrivateServer(place / 'it\'s "Größe" $HOME `id` 5%' / ("long " * 45) / "db")
    assert not server.exists()
    assert not server.stop()
    assert not any(place.iterdir())

    url = server.start()
    assert server.exists()
    assert (server.folder / ".gitignore").read_text() == "*\n"
    expected = {"server_encoding": "UTF8", "listen_addresses": "", "fsync": "on", "jit": "off"}
    assert {name: query(url, f"show {name}") for name in expected} == expected
    query(url, "create database further")

    assert server.stop()
    assert not server.stop()
    assert not sockets(url).exists()
    assert server.start() == url


def test_a_running_server_is_found_without_a_subprocess(server, place, monkeypatch):
    url = server.start()
    (place / "alias").symlink_to(server.folder)
    monkeypatch.chdir(place)
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "Popen")
        assert PrivateServer(Path("db")).start() == PrivateServer(Path("alias")).start() == url


def test_the_environment_changes_nothing(server, place, monkeypatch):
    for name in ("PGHOST", "PGDATA", "PGUSER", "PGDATABASE", "TMPDIR", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(place / "absent"))
    monkeypatch.setenv("PGPORT", "1")
    monkeypatch.setenv("PGHOSTADDR", "no address")
    monkeypatch.setenv("PGOPTIONS", "-c no_such_setting=1")
    url = server.start()
    assert query(url, "select note from notes") == "kept"
    psql = binaries.find() / "psql"
    assert subprocess.check_output([psql, "-XAtc", "table notes", url]) == b"kept\n"
    assert client(server.folder).communicate()[0].strip() == url


def test_commands_that_start_at_once_share_one_server(place):
    clients = [client(place / "db") for _ in range(3)]
    (url,) = {each.communicate(timeout=60)[0].strip() for each in clients}
    assert query(url, "select 1") == 1
    assert not (place / "db/data/server.log.old").exists()


def test_a_client_killed_during_initdb_leaves_nothing_to_repair(place):
    server = PrivateServer(place / "db")
    with client(server.folder) as killed:
        wait_for((server.folder / "data.new/PG_VERSION").exists)
        killed.kill()
    assert not server.exists()
    assert query(server.start(), "select 1") == 1
    assert not (server.folder / "data.new").exists()


def test_the_server_outlives_its_client_and_keeps_none_of_its_pipes(server):
    interrupted = client(server.folder)
    url = interrupted.stdout.readline().strip()
    os.killpg(interrupted.pid, signal.SIGINT)
    interrupted.communicate(timeout=60)
    assert query(url, "select note from notes") == "kept"
    assert server.stop()


@linux_only
def test_restart_after_the_postmaster_is_killed_under_a_busy_backend(server):
    url = server.start()
    with psycopg.connect(url) as busy:
        busy.pgconn.send_query(b"do $$ begin loop end loop; end $$")
        wait_for(lambda: query(url, "select count(*) from pg_stat_activity where query ~ '^do'"))
        os.kill(postmaster(server), signal.SIGKILL)
        wait_for(lambda: not accepts(url))
        assert note(server) == "kept"
        busy.close()


def test_a_server_that_ignores_the_request_is_stopped_by_force(server, monkeypatch):
    monkeypatch.setattr("indexer.store.server.ORDERLY_SECONDS", 0.05)
    monkeypatch.setattr("indexer.store.server.PATIENCE_SECONDS", 30)
    url = server.start()
    query(url, "update notes set note = 'committed'")
    with psycopg.connect(url) as deaf:
        # A backend attends to no orderly request while it waits for its program.
        program = "trap '' INT TERM; touch waiting; exec sleep 60"
        deaf.pgconn.send_query(f"copy (select) to program $${program}$$".encode())
        wait_for((server.folder / "data/waiting").exists)
        assert server.stop()
        deaf.close()
    assert "immediate shutdown" in (server.folder / "data/server.log").read_text()
    assert note(server) == "committed"


def accepts(url):
    with suppress(psycopg.OperationalError):
        return query(url, "select true")
    return False


@pytest.mark.parametrize("zombie", [False, True])
def test_a_stale_pid_of_another_process_is_ignored(server, zombie):
    server.start()
    pid_file = server.folder / "data/postmaster.pid"
    _, rest = pid_file.read_text().split("\n", 1)
    server.stop()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=pid_file.parent.owner()) as other:
        if zombie:
            other.kill()
        pid_file.write_text(f"{other.pid}\n{rest}")
        assert not server.stop()
        assert note(server) == "kept"
        assert zombie or other.poll() is None


def test_a_vanished_socket_folder_comes_back(server):
    shutil.rmtree(sockets(server.start()))
    assert note(server) == "kept"


def test_a_running_folder_can_be_copied_and_moved(server, place):
    url, pid = server.start(), postmaster(server)
    copy = PrivateServer(shutil.copytree(server.folder, place / "copy"))
    assert not copy.stop()
    query(copy.start(), "update notes set note = 'changed'")
    assert (note(server), postmaster(server)) == ("kept", pid)

    moved = PrivateServer(server.folder.rename(place / "moved"))
    assert note(moved) == "kept"
    sockets(url).rmdir()


def test_a_folder_replaced_under_its_server_shows_the_new_data(server, template):
    query(server.start(), "update notes set note = 'deleted'")
    shutil.rmtree(server.folder)
    shutil.copytree(template, server.folder)
    assert note(server) == "kept"


def test_a_folder_with_other_files_is_refused(place):
    (place / "thesis.txt").touch()
    with pytest.raises(DatabaseError, match="holds other files"):
        PrivateServer(place).start()
    with pytest.raises(DatabaseError, match="Not a directory"):
        PrivateServer(place / "thesis.txt").start()
    assert [path.name for path in place.iterdir()] == ["thesis.txt"]


def test_a_folder_open_to_all_is_refused(place):
    place.chmod(0o777)
    with pytest.raises(DatabaseError, match="anyone may write"):
        PrivateServer(place).start()


@pytest.mark.parametrize("flaw", ["mode", "link", pytest.param("owner", marks=root_only)])
def test_a_socket_folder_that_is_not_private_is_refused(server, place, flaw):
    folder = sockets(server.start())
    server.stop()
    if flaw == "link":
        folder.symlink_to(place)
    else:
        folder.mkdir(mode=0o750 if flaw == "mode" else 0o700)
    if flaw == "owner":
        shutil.chown(folder, "nobody")
    try:
        with pytest.raises(DatabaseError, match="is not private"):
            server.start()
    finally:
        folder.unlink() if flaw == "link" else folder.rmdir()


def test_a_failed_start_quotes_the_log(server):
    (server.folder / "data/postgresql.auto.conf").write_text("work_mem = plenty\n")
    with pytest.raises(DatabaseError, match=r'invalid value for parameter "work_mem"') as failure:
        server.start()
    assert str(server.folder) in str(failure.value)
    assert "\n" not in str(failure.value)


def test_a_cluster_needs_its_own_major_version(server):
    (server.folder / "data/PG_VERSION").write_text("99\n")
    with pytest.raises(DatabaseError, match="needs PostgreSQL 99"):
        server.start()


def test_the_log_holds_no_statements_and_is_cut(server):
    log = server.folder / "data/server.log"
    with pytest.raises(psycopg.DataError):
        query(server.start(), "select 'confidential'::int")
    assert "confidential" not in log.read_text()
    os.truncate(log, LOG_LIMIT_BYTES + 1)
    server.start()
    assert log.stat().st_size < LOG_LIMIT_BYTES


def test_binaries_are_chosen_by_version(place, monkeypatch):
    old, new = (fake_installation(place / version, version) for version in ("14.9", "98beta1"))
    monkeypatch.setenv("PATH", f"{old}:{new}")
    assert binaries.find() == binaries.find(98) == new.resolve()
    assert binaries.find(14) is None


def test_embedded_binaries_come_last_and_are_copied_within_reach(closed_home, monkeypatch):
    package = closed_home / binaries.EMBEDDED_PACKAGE
    embedded = fake_installation(package / "pginstall97/bin", "97.1")
    (package / "__init__.py").write_text("raise AssertionError('must not be imported')")
    monkeypatch.syspath_prepend(closed_home)
    installed = fake_installation(closed_home.with_name("installed"), "97.0")
    assert binaries.find(97, preferred=installed) == installed
    assert binaries.find(97) == embedded
    assert "97.1" in account.run(binaries.within_reach(embedded) / "postgres").stdout
    assert closed_home.stat().st_mode & 0o777 == 0o700


@root_only
def test_other_accounts_are_kept_out(server):
    url = server.start()
    psql = binaries.within_reach(binaries.find()) / "psql"
    refused = subprocess.run([psql, "-Xc", "", url], user="nobody", cwd="/", capture_output=True)
    assert b"Permission denied" in refused.stderr
    assert (server.folder / "data").owner() == account.SERVICE_ACCOUNT


@root_only
def test_root_leaves_another_users_folder_alone(place):
    shutil.chown(place, "nobody")
    with pytest.raises(DatabaseError, match="another user"):
        PrivateServer(place).start()


@root_only
def test_data_leaves_a_closed_home_and_is_not_inherited(closed_home, caplog):
    server = PrivateServer(closed_home / "db")
    query(server.start(), "create table notes ()")
    home = Path((server.folder / "data-location").read_text().strip())
    assert home.parent == account.SERVICE_HOME
    assert str(home) in caplog.text
    assert closed_home.stat().st_mode & 0o777 == 0o700

    shutil.rmtree(server.folder)
    assert not server.exists()
    assert query(server.start(), "select to_regclass('notes')") is None
    assert not (home / "data/postmaster.pid").exists()


@root_only
def test_data_follows_moves_and_copies_within_a_closed_home(server, closed_home):
    original = PrivateServer(server.folder.rename(closed_home / "original"))
    assert note(original) == "kept"
    copy = PrivateServer(shutil.copytree(original.folder, closed_home / "copy"))
    assert not copy.stop()
    with pytest.raises(DatabaseError, match="is a copy"):
        copy.start()

    assert original.stop()
    query(copy.start(), "update notes set note = 'changed'")
    assert note(PrivateServer(original.folder.rename(closed_home / "moved"))) == "kept"
    assert note(copy) == "changed"
