"""Readers see one finished run, whole, and neither wait for a run nor keep it waiting."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.operation.processes import STOPS, ended, stages, stepping

PARTS = [
    f"(SELECT md5(string_agg(r::text, '' ORDER BY r::text)) FROM indexer.{rows} r)"
    for rows in (
        *("collections", "documents", "postings", "edges", "neighbours", "clusters"),
        *("cluster_members", "links", "similar_documents('d00050')"),
    )
] + ["(SELECT max(id) FROM indexer.runs WHERE status = 'finished')"]


def reader(url):
    return psycopg.connect(url, autocommit=True, options="-c lock_timeout=1")


def in_one_statement(connection):
    return connection.execute(f"SELECT {', '.join(PARTS)}").fetchone()


def in_one_transaction(connection):
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        return tuple(connection.execute(f"SELECT {part}").fetchone()[0] for part in PARTS)


def poll(url, read, done):
    with reader(url) as connection:
        seen = {read(connection)}
        while not done.wait(0.01):
            seen.add(read(connection))
        return seen | {read(connection)}


@pytest.mark.parametrize(
    ("database", "flags"),
    [("url", []), ("built", []), ("built", ["rebuild"])],
    ids=["first run", "night", "rebuild"],
)
def test_readers_during_a_run(request, days, database, flags):
    url = request.getfixturevalue(database)
    done = threading.Event()
    with reader(url) as fresh, reader(url) as holding, reader(url) as late:
        before = in_one_statement(fresh)
        # One open transaction has locked every view. The other has only taken its snapshot.
        for connection in holding, late:
            connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert in_one_statement(holding) == before

        with ThreadPoolExecutor() as pool, stepping(url, days.second, *flags) as process:
            polls = [
                pool.submit(poll, url, r, done) for r in (in_one_statement, in_one_transaction)
            ]
            # A run that waited for a reader would hang the loop below.
            watchdog = threading.Timer(60, process.kill)
            watchdog.start()
            try:
                seen = {stage: in_one_statement(fresh) for stage in stages(process)}
                result = ended(process)
            finally:
                done.set()
                watchdog.cancel()
        assert (result.returncode, result.stderr) == (0, "")
        assert seen == dict.fromkeys(STOPS, before)

        after = in_one_statement(fresh)
        assert all(old != new for old, new in zip(before, after, strict=True))
        assert [each.result() for each in polls] == [{before, after}] * 2
        assert in_one_statement(holding) == in_one_statement(late) == before
