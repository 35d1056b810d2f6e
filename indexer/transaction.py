"""What surrounds the stages: one lock, one transaction and one row in `runs`."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace

import psycopg
from psycopg.types.json import Jsonb

from indexer.errors import BusyError, DatabaseError
from indexer.pipeline import run_stages
from indexer.request import Progress, Request, Summary
from indexer.stages import alphabets, collections, filters
from indexer.stages.clock import Clock
from indexer.stages.differences import Comparison
from indexer.store import lexicons, runs, state, versions
from indexer.store.database import Database
from indexer.store.reader import Reader
from indexer.store.writer import Writer
from indexer.workers import started

_LOCKED_SECONDS = 60
_COUNTED = ("documents", "postings", "edges", "clusters", "links")
# The public view has links that the table lacks, those of copies, and lacks the rejected ones.
_COUNTS = """
    SELECT (SELECT count(*) FROM problems),
           (SELECT count(*) FROM copies JOIN links ON source_id = leader_id)
           - (SELECT coalesce(sum(1 + (SELECT count(*) FROM copies WHERE leader_id = source_id)), 0)
              FROM links WHERE (source_id, target_id) IN (TABLE rejected_pairs))::bigint
"""

log = logging.getLogger("indexer")


def run(database: Database, request: Request, progress: Progress | None) -> Summary:
    with runs.exclusive(database) as connection:
        versions.upgrade(database, connection)
        with (
            runs.logged(database, connection) as run_id,
            started(request.threads, request.shard_size, request.scheduler) as workers,
            _second(database, run_id) as before,
            Writer(connection, before) as writer,
        ):
            clock = Clock(workers, progress)
            change, after = run_stages(writer, request, state.load(writer), clock)
            with clock.stage("storing"):
                writer.wait()
                writer.index("documents", "fingerprints", "forms", "terms")
                alphabets.update(writer, after.settings)
                totals = {n: after.totals.get(n, 0) + writer.growth[n] for n in _COUNTED}
                state.save(writer, replace(after, totals=totals))
                # Filters are scored in SQL, which reads the state that has just been saved.
                filters.update(writer, change, run_id, is_ranked="neighbours" in after.bases)
                [(problems, more_links)] = writer.fetch(_COUNTS)
            counts = {action: change.actions[action] for action in ("added", "changed", "removed")}
            counts |= totals | {"problems": problems, "links": totals["links"] + more_links}
            writer.execute(
                """UPDATE runs SET status = 'finished', finished = clock_timestamp(),
                   counts = %s, settings = %s, seconds = %s WHERE id = %s""",
                Jsonb(counts),
                Jsonb(asdict(after.settings) | {"lexicon": lexicons.versions(writer)}),
                Jsonb(clock.seconds),
                run_id,
            )
            writer.commit()
        runs.tidy(connection)
    if not totals["documents"] and not request.removal:
        log.warning("the index holds no documents")
    new_problems = change.actions["new problems"]
    return Summary(
        database.name, run_id, **counts, new_problems=new_problems, seconds=clock.seconds
    )


def dry_run(database: Database, request: Request) -> list[dict[str, str]]:
    """What `run` would do to each document. It writes nothing and creates no index."""
    rows = []
    with _snapshot(database) as writer:
        for collection in collections.to_sync(
            collections.stored(writer) if writer else [], request
        ):
            comparison = Comparison(writer, collection, request)
            actions = [
                (document.key, action)
                for batch in (comparison.batches() if comparison.is_needed else ())
                for difference in batch
                if (action := difference.action) != "unchanged"
                if (document := difference.new or difference.old)
            ]
            actions += [(key, "problem") for key in comparison.problems]
            rows += [
                {"collection": collection.name, "key": key, "action": action}
                for key, action in sorted(actions)
            ]
    return rows


@contextmanager
def _second(database: Database, run_id: int) -> Iterator[Reader | None]:
    """A run's second connection, or None where there is no other to be had that is up to date.

    Someone who wants a table for themselves waits for the run's transaction, and this connection
    would wait behind them. The server cannot see that circle, so a time limit breaks it.
    """
    with ExitStack() as stack:
        reader = None
        with suppress(DatabaseError):
            connection = stack.enter_context(runs.connected(database))
            connection.execute(f"SET lock_timeout = '{_LOCKED_SECONDS}s'")
            # A load balancer may have led it to a replica.
            if connection.execute("SELECT FROM runs WHERE id = %s", [run_id]).rowcount:
                reader = stack.enter_context(Reader(connection))
        try:
            yield reader
        except psycopg.errors.LockNotAvailable:
            raise BusyError(
                f"another session is locking tables of {database.name}; "
                "try again when it has finished"
            ) from None


@contextmanager
def _snapshot(database: Database) -> Iterator[Writer | None]:
    """A read-only snapshot of the index, or None where there is no index."""
    if not database.exists():
        yield None
        return
    with runs.connected(database) as connection:
        if not versions.stored_format(database, connection):
            yield None
            return
        with Writer(connection) as writer:
            writer.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield writer
