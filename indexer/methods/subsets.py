"""Which documents of an index a user has chosen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

import psycopg

from indexer import arguments
from indexer.errors import UsageError
from indexer.session import Session

SEARCH_RESULTS = 200

_MISTAKES = psycopg.ProgrammingError, psycopg.DataError, psycopg.errors.ReadOnlySqlTransaction
_BY_KEY = "SELECT key, collection, id FROM indexer.documents WHERE key = ANY(%s::text[])"
_SEARCH = "SELECT id FROM indexer.similar_to_text(%s::text, %s::integer, within_collection => %s)"


class SubsetArguments(TypedDict, total=False):
    """A document must meet all that are given."""

    collection: str | None
    where: str | None
    query: str | None
    similar_to: str | None
    k: int | None


class Subsets(Session):
    def _chosen(self, given: Mapping[str, Any], keyed: Sequence[int] | None) -> list[int] | None:
        """The ids of the documents that meet every choice, or None if there is no choice."""
        collection, where, query, text, k = map(given.get, SubsetArguments.__annotations__)
        if k is not None and (text is None or not 1 <= k <= arguments.MAX_INTEGER):
            raise UsageError("-k says how many results of --similar-to to take: 1 or more")
        self._require_collection(collection)
        sets: list[Iterable[int]] = [] if keyed is None else [keyed]
        if collection:
            rows = self.sql("SELECT id FROM indexer.documents WHERE collection = %s", [collection])
            sets.append(row["id"] for row in rows)
        if where is not None:
            condition = f"SELECT id FROM indexer.documents WHERE (\n{where}\n)"
            sets.append(self._read_only("--where", condition)["id"])
        if query is not None:
            sets.append(self._results(self._read_only("--query", query), collection))
        if text is not None:
            rows = self._call(_SEARCH, [arguments.text(text), k or SEARCH_RESULTS, collection])
            sets.append(row["id"] for row in rows)
        return sorted(set.intersection(*map(set, sets))) if sets else None

    def _ids_of(self, keys: Sequence[Any], collections: Iterable[str | None]) -> list[int]:
        """Each key comes with its collection, or None."""
        keys = arguments.strings(keys)
        found: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for row in self.sql(_BY_KEY, [keys]):
            found[row["key"]][row["collection"]] = row["id"]
        ids: list[int] = []
        for key, collection in zip(keys, collections, strict=False):
            own = [number for name, number in found[key].items() if collection in (None, name)]
            ids += own if len(own) == 1 else [self._only_document(key, collection)["id"]]
        return ids

    def _results(self, columns: dict[str, Sequence[Any]], collection: str | None) -> list[int]:
        name = next((name for name in ("document_id", "key", "id") if name in columns), None)
        if not name and len(columns) != 1:
            raise UsageError("--query must select one column, or one named key, id or document_id")
        values = columns[name or min(columns)]
        filled = [row for row, value in enumerate(values) if value is not None]
        values = [values[row] for row in filled]
        if name == "key" or not all(type(value) is int for value in values):
            names = columns.get("collection")
            return self._ids_of(values, (names[row] if names else collection for row in filled))
        known = self.sql("SELECT id FROM indexer.documents WHERE id = ANY(%s::bigint[])", [values])
        for number in sorted(set(values) - {row["id"] for row in known}):
            raise UsageError(
                f"--query gave {number}, which is no document's id; "
                "if it is a key, select the column AS key"
            )
        return values

    def _read_only(self, option: str, query: str) -> dict[str, Sequence[Any]]:
        """The columns of one statement, which can change nothing."""
        connection = self._connect()
        with self._database.reporting(), connection.transaction(force_rollback=True):
            connection.execute("SET TRANSACTION READ ONLY")
            try:
                # Binary results need the protocol that takes no second statement.
                cursor = connection.execute(arguments.text(query), binary=True)
            except _MISTAKES as error:
                raise UsageError(f"{option}: {error.diag.message_primary or error}") from None
            names = [column.name for column in cursor.description or ()]
            rows = cursor.fetchall() if names else []
        return {name: [row[at] for row in rows] for at, name in reversed(list(enumerate(names)))}
