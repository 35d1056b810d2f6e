"""Two commands at once."""

import pytest

from indexer import BusyError, Index, transaction
from tests.operation.processes import complaint, ended, stages, stepping, stuck
from tests.samples import snapshot


def test_a_second_run_stops_and_the_first_goes_on(built, days, cli):
    with stepping(built, days.second) as first, Index(built) as index:
        assert "edges" in stages(first)
        line = complaint(cli("run", "--db", built), 5)
        assert "another run" in line
        assert index.name in line
        statuses = index.sql("SELECT status FROM indexer.runs ORDER BY id")
        assert [run["status"] for run in statuses] == ["finished", "running"]
        assert ended(first).returncode == 0
        assert snapshot(index) == days.after


def test_commands_share_the_private_server_until_it_is_stopped(own_server, days, cli):
    with stuck(own_server, days.second) as process:
        assert cli("similar", "d00001", "--db", own_server).returncode == 0
        assert "has stopped" in cli("db", "stop", "--db", own_server).stdout
        assert str(own_server) in complaint(ended(process), 4)
    assert "was not running" in cli("db", "stop", "--db", own_server).stdout
    days.assert_recovery(own_server, "connection")


def test_a_run_gives_up_on_a_table_that_another_session_has_locked(built, days, monkeypatch):
    monkeypatch.setattr(transaction, "_LOCKED_SECONDS", 0.05)
    with Index(built) as blocker, Index(built) as index:
        blocker.sql("BEGIN; LOCK indexer_private.vectors")
        with pytest.raises(BusyError, match="another session is locking"):
            index.run(days.second, collection="archive")
        [run] = index.sql("SELECT error FROM indexer.runs ORDER BY id DESC LIMIT 1")
    assert "another session is locking" in run["error"]
