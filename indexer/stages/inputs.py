"""A collection's files, folders or query, checked and ready to read."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from indexer import sources
from indexer.errors import DatabaseError, SourceError
from indexer.request import STDIN, Request
from indexer.sources import streams
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Problem, Record
from indexer.stages.collections import Collection
from indexer.store.database import Database
lazy from indexer.sources import query

PASSWORD_VARIABLE = "INDEXER_SOURCE_PASSWORD"


@dataclass(frozen=True)
class Input:
    name: str
    digest: str | None  # Where there is one, an equal digest means equal documents.
    read: Callable[[Fingerprints], Iterator[Record | Problem]]


def inputs_of(collection: Collection, request: Request) -> list[Input]:
    """A collection with the id 0 only stands for some sources, and has no documents to lose."""
    options = replace(collection.options, processes=request.threads)
    if options.query:
        location = request.source_db or options.source_db or request.db
        return [Input("the query's result", None, partial(_read_query, location, options))]
    inputs = []
    for path in map(Path, collection.sources):
        name = streams.name(path)
        is_missing = str(path) != STDIN and not os.path.exists(path)  # noqa: PTH110
        try:
            sources.check(path, options)
            inputs.append(Input(name, sources.digest(path), partial(sources.read, path, options)))
        except SourceError as error:
            if not (is_missing and collection.id):
                raise
            if not request.allow_removal:
                raise SourceError(
                    f"{error}; if it has moved, name it with --collection {collection.name}, "
                    "and if it is gone for good, pass --allow-removal"
                ) from None
            inputs.append(Input(name, None, lambda fingerprints: iter(())))
    return inputs


def _read_query(location: str, options: Options, fingerprints: Fingerprints) -> Iterator[Record]:
    database = Database(location)
    password = os.environ.get(PASSWORD_VARIABLE) if options.source_db else None
    try:
        with database.reporting(), closing(database.connect(password=password)) as connection:
            yield from query.read(connection, options, fingerprints)
    except DatabaseError as error:
        raise SourceError(f"the query failed: {error}") from None
