"""The commands. Each calls the method of the same name on `indexer.Index`."""

import logging
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import indexer
from indexer.cli.output import Format, print_rows, print_summary, printable
from indexer.cli.progress import progress_bars, show_log
from indexer.errors import NEW_PROBLEMS_EXIT_CODE
from indexer.settings import STAGES, Settings

if TYPE_CHECKING:
    from indexer.index import Index

_STYLE: dict[str, Any] = {
    "no_args_is_help": True,
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,  # They would print local variables, a password among them.
    "context_settings": {"help_option_names": ["-h", "--help"]},
}
app = typer.Typer(**_STYLE)
db_app = typer.Typer(help="Start, stop, reach or migrate the database.", **_STYLE)
app.add_typer(db_app, name="db")

log = logging.getLogger("indexer")

Db = Annotated[
    str | None,
    Option(
        "--db",
        metavar="URL|FOLDER",
        help="A postgresql:// URL, or the folder of a private server. "
        "Default: $INDEXER_DB, or .indexer.",
    ),
]
Form = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the result.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only warnings and errors.")]
InCollection = Annotated[str | None, Option(metavar="NAME", help="Look in this collection only.")]


def _setting(name: str, meaning: str) -> Any:
    text = f"{meaning} Remembered; at first {getattr(Settings, name)}."
    return Option(metavar="N", help=text)


def _open(db: str | None) -> "Index":
    if not log.handlers:
        show_log()
    return indexer.Index(db)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"indexer {version('indexer')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the related documents in an archive, and keep them in PostgreSQL."""


@app.command()
def run(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="JSON Lines files or folders of text files. Default: all remembered sources.",
        ),
    ] = None,
    collection: Annotated[
        str | None,
        Option(metavar="NAME", help="The collection to sync. Default: the source's name."),
    ] = None,
    language: Annotated[
        str | None,
        Option(
            metavar="de|en|auto", help="For documents that name none. Remembered; at first auto."
        ),
    ] = None,
    append: Annotated[
        bool | None,
        Option("--append/--no-append", help="Keep documents that leave the source. Remembered."),
    ] = None,
    allow_removal: Annotated[
        bool,
        Option(
            "--allow-removal",
            help="Go on though a source is missing or empty, or over half its documents are gone.",
        ),
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the documents that would change, and write nothing.")
    ] = False,
    rebuild: Annotated[
        bool, Option("--rebuild", help="Parse and compute everything anew.")
    ] = False,
    until: Annotated[
        str, Option(metavar="STAGE", help=f"Stop after one of: {', '.join(STAGES)}.")
    ] = STAGES[-1],
    preset: Annotated[
        str | None,
        Option(metavar="default|paper", help="Reset all settings; paper has no ceiling."),
    ] = None,
    min_class: Annotated[int | None, _setting("min_class", "A descriptor's lowest class.")] = None,
    min_count: Annotated[
        int | None, _setting("min_count", "How often the lexicon must have seen a descriptor.")
    ] = None,
    min_sim2: Annotated[int | None, _setting("min_sim2", "Shared descriptors for an edge.")] = None,
    ceiling: Annotated[
        int | None, _setting("ceiling", "The most documents of a productive term; 0 for any.")
    ] = None,
    neighbours: Annotated[int | None, _setting("neighbours", "Neighbours per document.")] = None,
    min_link_score: Annotated[
        float | None, _setting("min_link_score", "A related link's lowest score.")
    ] = None,
    threads: Annotated[int | None, Option(metavar="N", help="Default: one per core.")] = None,
    quiet: Quiet = False,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Sync documents and update their edges, neighbours, clusters and links."""
    arguments: dict[str, Any] = {
        "collection": collection,
        "language": language,
        "append": append,
        "allow_removal": allow_removal,
        "rebuild": rebuild,
        "until": until,
        "preset": preset,
        "min_class": min_class,
        "min_count": min_count,
        "min_sim2": min_sim2,
        "ceiling": ceiling,
        "neighbours": neighbours,
        "min_link_score": min_link_score,
        "threads": threads,
    }
    with _open(db) as index:
        if dry_run:
            show_log(quiet)
            rows = index.run(*sources or (), dry_run=True, **arguments)
            print_rows(rows, form)
            counts = Counter(row["action"] for row in rows)
            found = ", ".join(f"{count:,} {action}" for action, count in sorted(counts.items()))
            log.info("dry run on %s: %s; nothing was written", index.name, found or "no change")
            return
        with progress_bars(quiet) as progress:
            summary = index.run(*sources or (), dry_run=False, progress=progress, **arguments)
    if not quiet:
        print_summary(summary, form)
    if summary.new_problems:
        raise typer.Exit(NEW_PROBLEMS_EXIT_CODE)


@app.command()
def similar(
    key: Annotated[str, Argument(help="A record's id, or a file's path below its source folder.")],
    k: Annotated[int, Option("-k", metavar="N", help="How many to print.")] = 10,
    collection: InCollection = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print the documents most related to one document."""
    with _open(db) as index:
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


@app.command()
def sql(
    query: Annotated[str, Argument(help="The views and functions are in the schema indexer.")],
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Run SQL and print the rows."""
    with _open(db) as index:
        print_rows(index.sql(query), form)


@app.command()
def collections(form: Form = Format.TABLE, db: Db = None) -> None:
    """List the collections with their sources."""
    with _open(db) as index:
        print_rows(index.collections(), form)


@app.command()
def documents(collection: InCollection = None, form: Form = Format.TABLE, db: Db = None) -> None:
    """List the documents."""
    with _open(db) as index:
        print_rows(index.documents(collection), form)


@app.command()
def remove(
    keys: Annotated[list[str] | None, Argument(metavar="[KEY]...", help="Their keys.")] = None,
    collection: InCollection = None,
    everything: Annotated[
        bool, Option("--everything", help="Remove the whole collection and forget its source.")
    ] = False,
    quiet: Quiet = False,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Remove documents, or a collection, from the index.

    Sources are not touched, so a document that is still in its source returns with the next run.
    """
    with _open(db) as index, progress_bars(quiet) as progress:
        summary = index.remove(
            *keys or (), collection=collection, everything=everything, progress=progress
        )
    if not quiet:
        print_summary(summary, form)


@db_app.command()
def url(db: Db = None) -> None:
    """Print a URL for psql, starting the private server if need be."""
    print(_open(db).db_url())


@db_app.command()
def start(db: Db = None) -> None:
    """Start the private server."""
    index = _open(db)
    index.db_start()
    print(f"The server in {printable(index.name)} is running.")


@db_app.command()
def stop(db: Db = None) -> None:
    """Stop the private server."""
    index = _open(db)
    outcome = "has stopped" if index.db_stop() else "was not running"
    print(f"The server in {printable(index.name)} {outcome}.")


@db_app.command()
def upgrade(db: Db = None) -> None:
    """Create the schemas, or migrate them to this release."""
    index = _open(db)
    outcome = "is now" if index.db_upgrade() else "was already"
    print(f"{printable(index.name)} {outcome} up to date.")
