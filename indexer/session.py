"""The connection that an `Index` reads through, and the checks that its queries share."""

import difflib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import psycopg

from indexer import arguments
from indexer.arguments import Key, Location, text
from indexer.errors import DatabaseError, UsageError
from indexer.request import Request, Summary
from indexer.store import versions
from indexer.store.database import Connection, Database
lazy from indexer import transaction
lazy from indexer.sources import check
lazy from indexer.sources.options import Options

Row = dict[str, Any]

# What our SQL functions raise for a bad argument.
_REFUSALS = (
    psycopg.errors.CardinalityViolation,
    psycopg.errors.InvalidParameterValue,
    psycopg.errors.ProgramLimitExceeded,
)
_SUGGESTIONS = 3
_MAX_SUGGESTED_FOR = 200  # Characters.
# The keys that hold the wanted one or whose title does, then those with most of its trigrams.
_ALIKE = """
    SELECT key, strpos(lower(title || ' ' || key COLLATE "default"), lower(%(key)s)) > 0 AS holds
    FROM indexer.documents WHERE collection = coalesce(%(collection)s, collection)
    ORDER BY holds DESC,
             (SELECT count(*) FROM unnest(%(parts)s::text[]) part WHERE strpos(key, part) > 0) DESC,
             abs(length(key) - length(%(key)s)), key
    LIMIT 200
"""
_MAX_PARTS = 12


class Session:
    def __init__(self, db: Location | None = None) -> None:
        self._database = Database(db)
        self._connection: Connection | None = None
        self._is_checked = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Index({self.name!r})"

    @property
    def name(self) -> str:
        """The database's URL without any password, or the private server's folder."""
        return self._database.name

    def close(self) -> None:
        """Close the connection that queries use. A private server keeps running."""
        if self._connection:
            self._connection.close()

    def sql(
        self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
    ) -> list[Row]:
        """Run SQL and commit it. Of several statements the last one's rows are returned.

        A column name that is repeated gets a number: `key`, `key_2`.
        """
        with self._database.reporting():
            cursor = self._connect().execute(text(query), parameters)
            while cursor.nextset():
                pass
            names: list[str] = []
            for column in cursor.description or ():
                name, count = column.name, 1
                while name in names:
                    name = f"{column.name}_{(count := count + 1)}"
                names.append(name)
            return [dict(zip(names, row, strict=True)) for row in cursor] if names else []

    def _call(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Row]:
        """Query the index, where a function's refusal of an argument is the caller's mistake."""
        self._require_index()
        try:
            return self.sql(query, parameters)
        except DatabaseError as error:
            if isinstance(error.__cause__, _REFUSALS):
                raise UsageError(str(error.__cause__.diag.message_primary)) from None
            raise

    @contextmanager
    def _snapshot(self) -> Iterator[Connection]:
        """A connection that sees one finished run throughout, and cannot write."""
        self._require_index()
        connection = self._connect()
        with self._database.reporting(), connection.transaction():
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            connection.execute("SET LOCAL jit = off; SET LOCAL work_mem = '64MB'")
            connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield connection

    def _reading(self, sources: Sequence[Location], given: Mapping[str, Any]) -> Request:
        """A request for these sources, with the options for reading them among `given`."""
        options = arguments.source_options(given)
        paths = arguments.sources(sources, options)
        # Before a private server is made for nothing. Otherwise the run checks, and logs a failure.
        for path in () if self._database.exists() else paths:
            check(path, Options(**options))
        source_db = given.get("source_db")
        if options.get("query") and not source_db and not self._database.exists():
            raise UsageError(f"{self.name} has no tables to query; name their --source-db URL")
        return Request(self._database.location, source_db, paths, options)

    def _rerun(self, **request: Any) -> Summary:
        """A run that reads no source, for fields of `Request` that change the settings."""
        self._require_index(or_older=True)

        asked = Request(self._database.location, syncs=False, **request)
        return transaction.run(self._database, asked, None)

    def _connect(self) -> Connection:
        if self._connection is None or self._connection.closed:
            if not self._database.exists():
                raise self._no_index()
            self._connection, self._is_checked = self._database.connect(), False
        return self._connection

    def _no_index(self) -> UsageError:
        return UsageError(f"there is no index in {self.name}; make one with: indexer run SOURCE")

    def _require_index(self, or_older: bool = False) -> None:
        connection = self._connect()
        if self._is_checked:
            return
        with self._database.reporting():
            found = versions.stored_format(self._database, connection)
        if not found:
            raise self._no_index()
        self._is_checked = found == versions.FORMAT
        if not (self._is_checked or or_older):
            raise DatabaseError(f"{self.name} has an older format; run: indexer db upgrade")

    def _require_collection(self, name: str | None) -> None:
        self._require_index()
        if name is not None:
            names = [row["name"] for row in self.sql("SELECT name FROM indexer.collections")]
            if name not in names:
                raise UsageError.no_collection(name, names)

    def _only_document(self, key: Key, collection: str | None) -> Row:
        found = self._require_document(text(str(key)), collection)
        if len(found) > 1:
            names = ", ".join(row["collection"] for row in found)
            raise UsageError(f"the key {key!r} is in several collections ({names}); name one")
        return found[0]

    def _require_document(self, key: str, collection: str | None) -> list[Row]:
        self._require_collection(collection)
        if found := self.sql(
            """SELECT id, collection, key, duplicate_of FROM indexer.documents
               WHERE key = %s AND collection = coalesce(%s, collection) ORDER BY collection""",
            [key, collection],
        ):
            return found
        alike = self._keys_like(unicodedata.normalize("NFC", key), collection)
        advice = "did you mean " + " or ".join(map(repr, alike)) + "?"
        advice = advice if alike else "list the keys with: indexer documents"
        raise UsageError(f"there is no document with the key {key[:200]!r}; {advice}")

    def _keys_like(self, key: str, collection: str | None) -> list[str]:
        if not 0 < len(key) <= _MAX_SUGGESTED_FOR:
            return []
        parts = [key[start : start + 3] for start in range(0, len(key), len(key) // _MAX_PARTS + 1)]
        rows = self.sql(_ALIKE, {"key": key, "collection": collection, "parts": parts})
        if holding := dict.fromkeys(row["key"] for row in rows if row["holds"]):
            return list(holding)[:_SUGGESTIONS]
        return difflib.get_close_matches(key, {row["key"] for row in rows}, _SUGGESTIONS, 0.7)
