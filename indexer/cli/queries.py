"""The commands that read the index."""

import json
import logging
from typing import Annotated, Any

from typer import Argument, Context, Option

from indexer.cli.options import (
    KEY,
    OF_PAIR,
    Db,
    Form,
    InCollection,
    Key,
    KeyCollection,
    Places,
    Texts,
    open_index,
    passed_on,
    taking,
)
from indexer.cli.output import Format, print_documents, print_rows
from indexer.errors import UsageError

log = logging.getLogger("indexer")


def similar(
    context: Context,
    key: Annotated[list[str] | None, Argument(metavar="KEY", help=KEY)] = None,
    text: Texts = None,
    file: Annotated[
        list[str] | None, Option(metavar="PATH", help="A document file as an example. Repeatable.")
    ] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="KEY", help="A counter-example. Repeatable.")
    ] = None,
    unlike_text: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A text as a counter-example. Repeatable.")
    ] = None,
    text_language: Annotated[
        str | None, Option(metavar="CODE", help="The language of the texts. Default: detect it.")
    ] = None,
    k: Places = 10,
    collection: KeyCollection = None,
    within_collection: Annotated[
        str | None, Option(metavar="NAME", help="Only results from this collection.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="Only results in this language.")
    ] = None,
    published_from: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="Only results of this day or later.")
    ] = None,
    published_to: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="Only results of this day or earlier.")
    ] = None,
    metadata: Annotated[
        str | None, Option(metavar="JSON", help="Only results whose metadata contain this object.")
    ] = None,
    ids: Annotated[
        list[int] | None,
        Option("--id", metavar="N", help="Only results with these ids. Repeatable."),
    ] = None,
    min_score: Annotated[float | None, Option(metavar="N", help="The lowest score.")] = None,
    half_life: Annotated[
        float | None, Option(metavar="DAYS", help="Prefer recent documents.")
    ] = None,
    near_duplicates: Annotated[
        int | None, Option(metavar="N", help="The most near-duplicates. Default: a quarter of k.")
    ] = None,
    measure: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="score (the default), sim1, sim2, jaccard, dice, overlap, tfidf or tfidf_lexicon.",
        ),
    ] = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print what is most related to some documents, texts or files."""
    given = passed_on(context, "metadata")
    try:
        given["metadata"] = None if metadata is None else json.loads(metadata)
    except ValueError:
        raise UsageError("""--metadata takes JSON, as in '{"desk": "science"}'""") from None
    with open_index(db) as index:
        rows = index.similar(**given)
    if not rows:
        log.info("no related document found")
    if form is Format.TABLE:
        rows = [row | {"near_duplicate": "yes" * row["near_duplicate"]} for row in rows]
    published = "published" if published_from or published_to or half_life else ""
    print_documents(rows, form, f"key title score sim2 near_duplicate {published} shared_terms")


@taking(OF_PAIR)
def explain(
    key: Key, other_key: Key, *, form: Form = Format.TABLE, db: Db = None, **collections: Any
) -> None:
    """Print what two documents share, and how it makes their score."""
    with open_index(db) as index:
        rows = index.explain(key, other_key, **collections)
    print_rows(rows, form)
    if not rows:
        log.info("the two have nothing in common")
    elif form is Format.TABLE:
        print(f"\nscore: {sum(row['share'] for row in rows):.3f}")


@taking(OF_PAIR)
def compare(
    key: Key, other_key: Key, *, form: Form = Format.TABLE, db: Db = None, **collections: Any
) -> None:
    """Print every measure of similarity for two documents."""
    with open_index(db) as index:
        print_rows(index.compare(key, other_key, **collections), form)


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
