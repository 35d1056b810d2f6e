"""A job that is killed or interrupted changes nothing, and the next one needs no repair."""

import signal

import pytest

from indexer import Index
from tests.operation.processes import STOPS, ended, stages, stepping, stuck
from tests.samples import snapshot


def kill_in_every_stage(url, source):
    """Each run also shows that the kill before it left nothing in the way."""
    with Index(url) as index:
        published = snapshot(index)
        for stage in STOPS:
            with stepping(url, source) as process:
                assert stage in stages(process), process.stderr.read()
                process.kill()
                assert process.wait() == -signal.SIGKILL
            assert snapshot(index) == published, stage


def test_kill_in_every_stage_of_a_first_build(url, index, days):
    kill_in_every_stage(url, days.second)
    days.run(url)
    assert snapshot(index) == days.fresh
    statuses = [run["status"] for run in index.sql("SELECT status FROM indexer.runs ORDER BY id")]
    assert statuses == ["failed"] * len(STOPS) + ["finished"]


def test_kill_in_every_stage_of_a_night(built, days):
    kill_in_every_stage(built, days.second)
    days.assert_recovery(built, *["killed"] * len(STOPS))


def test_a_run_killed_in_a_long_statement_frees_the_index(built, days):
    with stuck(built, days.second) as process, Index(built) as index:
        process.kill()
        process.wait()
        assert index.db_upgrade() is False  # It takes the same lock as a run.
    days.assert_recovery(built, "killed")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_long_statement(built, days, number):
    with stuck(built, days.second) as process:
        process.send_signal(number)
        result = ended(process)
    assert result.returncode == 128 + number
    assert len(result.stderr.splitlines()) <= 1
    days.assert_recovery(built, "interrupted")
