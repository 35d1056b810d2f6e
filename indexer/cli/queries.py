"""The commands that read the index."""

import logging
from typing import Annotated

from typer import Argument, Option

from indexer.cli.options import Db, Form, InCollection, open_index
from indexer.cli.output import Format, print_rows

log = logging.getLogger("indexer")


def similar(
    key: Annotated[str, Argument(help="A record's id, or a file's path below its source folder.")],
    k: Annotated[int, Option("-k", metavar="N", help="How many to print.")] = 10,
    collection: InCollection = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print the documents most related to one document."""
    with open_index(db) as index:
        rows = index.similar(key, k, collection)
    if not rows:
        log.info("%r has no neighbours", key)
    if form is Format.TABLE:
        shown = ["key", "title", "score", "sim2", "shared_terms"]
        if not any(row["title"] for row in rows):
            shown.remove("title")
        if len({row["collection"] for row in rows}) > 1:
            shown.insert(0, "collection")
        rows = [{name: row[name] for name in shown} for row in rows]
    print_rows(rows, form)


def sql(
    query: Annotated[str, Argument(help="The views and functions are in the schema indexer.")],
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Run SQL and print the rows."""
    with open_index(db) as index:
        print_rows(index.sql(query), form)


def collections(form: Form = Format.TABLE, db: Db = None) -> None:
    """List the collections with their sources."""
    with open_index(db) as index:
        print_rows(index.collections(), form)


def documents(collection: InCollection = None, form: Form = Format.TABLE, db: Db = None) -> None:
    """List the documents."""
    with open_index(db) as index:
        print_rows(index.documents(collection), form)


def problems(collection: InCollection = None, form: Form = Format.TABLE, db: Db = None) -> None:
    """List what could not be read or analysed."""
    with open_index(db) as index:
        print_rows(index.problems(collection), form)
