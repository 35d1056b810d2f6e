"""`indexer filter` and `indexer pair`."""

import logging
from typing import Annotated, Any

import typer
from typer import Argument, Option

from indexer.cli.options import (
    OF_PAIR,
    STYLE,
    AnyKeys,
    Db,
    Form,
    InCollection,
    Key,
    Keys,
    Places,
    Texts,
    open_index,
    taking,
)
from indexer.cli.output import Format, print_documents, print_rows

app = typer.Typer(help="Keep standing interests, and print what matches them.", **STYLE)
pair_app = typer.Typer(help="Accept or reject a pair of documents.", **STYLE)

log = logging.getLogger("indexer")

Name = Annotated[str, Argument(help="The filter's name.")]


@app.command()
def add(
    name: Name,
    keys: AnyKeys = None,
    texts: Texts = None,
    min_score: Annotated[
        float | None, Option(metavar="N", help="A match's lowest score. Default: 0.08.")
    ] = None,
    collection: InCollection = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="The texts' language. Default: detected.")
    ] = None,
    db: Db = None,
) -> None:
    """Make a filter of example documents and texts, or add to one."""
    with open_index(db) as index:
        index.filter_add(
            name,
            *keys or (),
            texts=texts or (),
            min_score=min_score,
            collection=collection,
            language=language,
        )
    log.info("later runs look for %r; to try it on the archive: indexer filter preview", name)


@app.command("list")
def list_(form: Form = Format.TABLE, db: Db = None) -> None:
    """List the filters."""
    with open_index(db) as index:
        print_rows(index.filter_list(), form)


@app.command()
def show(name: Name, form: Form = Format.TABLE, db: Db = None) -> None:
    """Print a filter's examples and verdicts."""
    with open_index(db) as index:
        print_documents(index.filter_show(name), form, "role key title text")


@app.command()
def preview(name: Name, k: Places = 10, form: Form = Format.TABLE, db: Db = None) -> None:
    """Print the archive's best documents for a filter."""
    with open_index(db) as index:
        print_documents(index.filter_preview(name, k), form, "key title score matches")


@app.command()
def matches(
    name: Annotated[str | None, Argument(help="Default: all filters.")] = None,
    since: Annotated[
        int | None, Option(metavar="RUN", help="From this run on; 1 for all. Default: the latest.")
    ] = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print the latest run's matches."""
    with open_index(db) as index:
        rows = index.filter_matches(name, since)
    print_documents(rows, form, "filter run_id key title score accepted")


@app.command()
def accept(name: Name, keys: Keys, collection: InCollection = None, db: Db = None) -> None:
    """Move a filter towards some documents."""
    with open_index(db) as index:
        index.filter_accept(name, *keys, collection=collection)


@app.command()
def reject(name: Name, keys: Keys, collection: InCollection = None, db: Db = None) -> None:
    """Move a filter away from some documents."""
    with open_index(db) as index:
        index.filter_reject(name, *keys, collection=collection)


@app.command()
def forget(
    name: Name,
    keys: AnyKeys = None,
    texts: Texts = None,
    collection: InCollection = None,
    db: Db = None,
) -> None:
    """Take examples and verdicts out of a filter."""
    with open_index(db) as index:
        index.filter_forget(name, *keys or (), texts=texts or (), collection=collection)


@app.command()
def remove(name: Name, db: Db = None) -> None:
    """Remove a filter with its matches."""
    with open_index(db) as index:
        index.filter_remove(name)


@pair_app.command("accept")
@taking(OF_PAIR)
def accept_pair(key: Key, other_key: Key, *, db: Db = None, **collections: Any) -> None:
    """Record that two documents are related."""
    with open_index(db) as index:
        index.pair_accept(key, other_key, **collections)


@pair_app.command("reject")
@taking(OF_PAIR)
def reject_pair(key: Key, other_key: Key, *, db: Db = None, **collections: Any) -> None:
    """Keep two documents out of each other's neighbours and links."""
    with open_index(db) as index:
        index.pair_reject(key, other_key, **collections)


@pair_app.command("forget")
@taking(OF_PAIR)
def forget_pair(key: Key, other_key: Key, *, db: Db = None, **collections: Any) -> None:
    """Take back the verdict on a pair."""
    with open_index(db) as index:
        index.pair_forget(key, other_key, **collections)


@pair_app.command("list")
def list_pairs(form: Form = Format.TABLE, db: Db = None) -> None:
    """List the pairs that have a verdict."""
    with open_index(db) as index:
        print_rows(index.pair_list(), form)
