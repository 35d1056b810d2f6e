"""The Python interface: one method for each command."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, overload

import psycopg

from indexer.errors import DatabaseError, UsageError
from indexer.languages import language_code
from indexer.request import DETECT, Progress, Removal, Request, Summary
from indexer.settings import STAGES, Settings
from indexer.store import runs, versions
from indexer.store.database import Connection, Database

Row = dict[str, Any]
Location = str | os.PathLike[str]


class Index:
    """An index in a database, given as a `postgresql://` URL or the folder of a private server.

    The default is `INDEXER_DB`, or else the folder `.indexer`. Failures raise `IndexerError`.
    """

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

    @overload
    def run(self, *sources: Location, dry_run: Literal[True], **options: Any) -> list[Row]: ...
    @overload
    def run(self, *sources: Location, dry_run: Literal[False] = ..., **options: Any) -> Summary: ...

    def run(
        self,
        *sources: Location,
        collection: str | None = None,
        language: str | None = None,
        append: bool | None = None,
        allow_removal: bool = False,
        rebuild: bool = False,
        until: str = STAGES[-1],
        dry_run: bool = False,
        preset: str | None = None,
        threads: int | None = None,
        shard_size: int = Request.shard_size,
        progress: Progress | None = None,
        **settings: float | None,
    ) -> Summary | list[Row]:
        """Sync the sources, or with none all collections, and bring every stage up to date.

        A dry run returns the collection, key and action of each document that would change.
        """
        from indexer import sources as readers

        Settings().changed(preset, **settings)
        if until not in STAGES:
            raise UsageError(f"unknown stage {until!r}; choose from {', '.join(STAGES)}")
        if shard_size < 1 or (threads is not None and threads < 1):
            raise UsageError("threads and shard_size must be 1 or more")
        if "" in (collection, *sources):
            raise UsageError("a source or the collection's name is empty")
        try:
            language = language_code(language) if language and language != DETECT else language
        except ValueError as error:
            raise UsageError(str(error)) from None
        # Links are not resolved: one that is pointed elsewhere stays the collection's source.
        paths = tuple(Path(_text(os.path.abspath(source))) for source in sources)  # noqa: PTH100
        for path in () if allow_removal and self._database.exists() else paths:
            readers.check(path)
        if not paths:
            self._require_index(or_older=True)
        request = Request(
            sources=paths,
            collection=collection and _text(collection),
            language=language,
            append=append,
            allow_removal=allow_removal,
            rebuild=rebuild,
            until=until,
            preset=preset,
            settings=settings,
            threads=threads,
            shard_size=shard_size,
        )

        from indexer import transaction  # Brings in Numba, which queries do without.

        if dry_run:
            return transaction.dry_run(self._database, request)
        return transaction.run(self._database, request, progress)

    def remove(
        self,
        *keys: str | int,
        collection: str | None = None,
        everything: bool = False,
        progress: Progress | None = None,
    ) -> Summary:
        """Remove documents by key or, with `everything`, a whole collection. This is a run."""
        if bool(keys) == everything or (everything and not collection):
            raise UsageError("name the keys to remove, or a collection together with --everything")
        self._require_index(or_older=True)

        from indexer import transaction

        removal = Removal(tuple(_text(str(key)) for key in keys), collection and _text(collection))
        return transaction.run(self._database, Request(removal=removal), progress)

    def similar(self, key: str | int, k: int = 10, collection: str | None = None) -> list[Row]:
        """The rows of `indexer.similar_documents`. An unknown key is an error."""
        if k < 1:
            raise UsageError("k must be 1 or more")
        self._require_index()
        query = "SELECT * FROM indexer.similar_documents(%s::text, %s::integer, %s::text)"
        key = _text(str(key))
        try:
            rows = self.sql(query, [key, min(k, 2**31 - 1), collection and _text(collection)])
        except DatabaseError as error:
            if isinstance(error.__cause__, psycopg.errors.CardinalityViolation):
                raise UsageError(str(error.__cause__.diag.message_primary)) from None
            raise
        if not rows:
            self._require_document(key, collection)
        return rows

    def collections(self) -> list[Row]:
        """The collections, with their sources, options and sizes."""
        self._require_index()
        return self.sql("SELECT * FROM indexer.collections ORDER BY name")

    def documents(self, collection: str | None = None) -> list[Row]:
        """The documents, without their texts."""
        self._require_index()
        self._require_collection(collection)
        return self.sql(
            """SELECT collection, key, title, language, published, id FROM indexer.documents
               WHERE collection = coalesce(%s, collection) ORDER BY collection, key""",
            [collection],
        )

    def sql(
        self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None
    ) -> list[Row]:
        """Run SQL and commit it. Of several statements the last one's rows are returned.

        A column name that is repeated gets a number: `key`, `key_2`.
        """
        with self._database.reporting():
            cursor = self._connect().execute(_text(query), parameters)
            while cursor.nextset():
                pass
            names: list[str] = []
            for column in cursor.description or ():
                name, count = column.name, 1
                while name in names:
                    name = f"{column.name}_{(count := count + 1)}"
                names.append(name)
            return [dict(zip(names, row, strict=True)) for row in cursor] if names else []

    def db_url(self) -> str:
        """A URL that psql accepts, without any password. A private server is started."""
        return self._database.server.start() if self._database.server else self.name

    def db_start(self) -> None:
        """Start the private server, creating it if need be."""
        self._database.private_server().start()

    def db_stop(self) -> bool:
        """Stop the private server. False if it was not running."""
        self.close()
        return self._database.private_server().stop()

    def db_upgrade(self) -> bool:
        """Create the schemas or migrate them to this release. False if they were up to date."""
        with runs.exclusive(self._database) as connection:
            return versions.upgrade(self._database, connection)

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
        if name is not None:
            names = [row["name"] for row in self.sql("SELECT name FROM indexer.collections")]
            if name not in names:
                raise UsageError.no_collection(name, names)

    def _require_document(self, key: str, collection: str | None) -> None:
        self._require_collection(collection)
        where = "FROM indexer.documents WHERE collection = coalesce(%(collection)s, collection)"
        values = {"key": key, "collection": collection}
        if self.sql(f"SELECT key {where} AND key = %(key)s", values):
            return
        alike = self.sql(
            f"""SELECT key {where}
                AND strpos(lower(title || ' ' || key COLLATE "default"), lower(%(key)s)) > 0
                ORDER BY length(key), key LIMIT 3""",
            values | {"key": unicodedata.normalize("NFC", key)},
        )
        advice = "did you mean " + " or ".join(repr(row["key"]) for row in alike) + "?"
        advice = advice if alike else "list the keys with: indexer documents"
        raise UsageError(f"there is no document with the key {key!r}; {advice}")


def _text(argument: str) -> str:
    """Refuse what PostgreSQL cannot take as text, such as a path in another encoding."""
    if "\0" in argument or argument.encode(errors="ignore").decode() != argument:
        raise UsageError(f"{argument[:200]!r} is not valid UTF-8 text")
    return argument
