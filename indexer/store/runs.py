"""The right to write, the log of runs, and the tidying after one."""

import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from socket import SO_SNDBUF, SOL_SOCKET, socket

import psycopg

from indexer.errors import BusyError, IndexerError
from indexer.store.database import Connection, Database
from indexer.store.versions import PRIVATE_SCHEMA

_LOCK = int.from_bytes(b"indexer")
_SEND_BUFFER_BYTES = 4_000_000

_SESSION = f"""
    SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 6;
    SET lock_timeout = 0; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0;
    SET search_path = {PRIVATE_SCHEMA}; SET client_min_messages = warning; SET jit = off;
    SET work_mem = '64MB'; SET maintenance_work_mem = '256MB'; SET default_statistics_target = 10;
    SET random_page_cost = 1.1; SET idle_session_timeout = 0
"""

_UNTIDY = f"""
    SELECT c.relname, n_dead_tup > allowed, n_mod_since_analyze > allowed OR reltuples < 0
    FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid,
         LATERAL (SELECT 50 + 0.1 * greatest(reltuples, n_live_tup)) AS _ (allowed)
    WHERE schemaname = '{PRIVATE_SCHEMA}'
"""

log = logging.getLogger("indexer")


def prepare(connection: Connection) -> None:
    connection.execute(_SESSION)
    if connection.info.server_version >= 170_000:
        connection.execute("SET transaction_timeout = 0")
    # The server then notices a vanished client in the middle of a statement, and the lock of a
    # killed run is free within the second that the next one waits. Windows servers cannot.
    with suppress(psycopg.errors.InvalidParameterValue):
        connection.execute("SET client_connection_check_interval = '200ms'")
    # The server then has rows to work on while the writer waits for a core. TCP adapts by itself.
    if connection.info.host.startswith("/"):
        with suppress(OSError), socket(fileno=os.dup(connection.fileno())) as local:
            local.setsockopt(SOL_SOCKET, SO_SNDBUF, _SEND_BUFFER_BYTES)


@contextmanager
def connected(database: Database) -> Iterator[Connection]:
    """A connection that is set up for long work on the private tables."""
    with database.reporting(), closing(database.connect()) as connection:
        prepare(connection)
        yield connection


@contextmanager
def exclusive(database: Database) -> Iterator[Connection]:
    """A connection that holds the index's one write lock until it is closed."""
    with connected(database) as connection:
        try:
            connection.execute(f"SET LOCAL lock_timeout = '1s'; SELECT pg_advisory_lock({_LOCK})")
        except psycopg.errors.LockNotAvailable:
            raise BusyError(
                f"another run is working on {database.name}; try again when it has finished"
            ) from None
        yield connection


@contextmanager
def logged(database: Database, connection: Connection) -> Iterator[int]:
    """Add a row to `runs` and yield its id. The run's own transaction marks it finished."""
    # With its schema, so that a role without rights is told so, and not that there is no table.
    connection.execute(
        f"UPDATE {PRIVATE_SCHEMA}.runs SET status = 'failed', "
        "error = 'killed, or lost its connection' WHERE status = 'running'"
    )
    with connection.transaction():
        # The disk may be busy with tonight's export. The run's own commit makes this row durable.
        connection.execute("SET LOCAL synchronous_commit = off")
        [(run_id,)] = connection.execute(
            "INSERT INTO runs (started, status) VALUES (now(), 'running') RETURNING id"
        )
    try:
        with database.reporting():
            yield run_id
    except BaseException as error:
        _record_failure(database, connection, run_id, error)
        raise


def _record_failure(database: Database, own: Connection, run_id: int, error: BaseException) -> None:
    """On a new connection, since the run's may be gone, or on that where the server grants none.

    If this fails too, the next run does it.
    """
    if isinstance(error, IndexerError):
        cause = str(error).encode(errors="backslashreplace").decode().replace("\0", "")
    else:
        cause = type(error).__name__ if isinstance(error, Exception) else "interrupted"
    try:  # The cause may be `indexer db stop`, which this must not undo.
        connection = database.connect(start=False)
    except IndexerError:
        connection = own
    with suppress(psycopg.Error), connection:
        connection.rollback()
        connection.execute("SET lock_timeout = '1s'")
        connection.execute(
            f"UPDATE {PRIVATE_SCHEMA}.runs SET status = 'failed', finished = now(), error = %s "
            "WHERE id = %s AND status = 'running'",
            [cause, run_id],
        )


def tidy(connection: Connection) -> None:
    """Free dead rows and renew the planner's statistics where a tenth of a table has changed.

    Autovacuum comes too late on a server that runs only for the job. Nothing here blocks a reader.
    """
    try:
        connection.execute("SELECT pg_stat_force_next_flush()")
        for table, is_bloated, is_stale in connection.execute(_UNTIDY).fetchall():
            if is_bloated:
                connection.execute(f"VACUUM (SKIP_LOCKED, TRUNCATE false) {table}")
            if is_stale:
                connection.execute(f"ANALYZE (SKIP_LOCKED) {table}")
    except psycopg.Error as error:
        log.warning("the run is stored, but tidying up after it failed: %s", error)
