"""The commands that change the index."""

import logging
from collections import Counter
from typing import Annotated, Any

import typer
from typer import Option

from indexer.cli import options
from indexer.cli.options import Db, Form, InCollection, Quiet, open_index
from indexer.cli.output import Format, print_rows, print_summary
from indexer.cli.progress import progress_bars
from indexer.errors import NEW_PROBLEMS_EXIT_CODE
from indexer.settings import STAGES, Settings

log = logging.getLogger("indexer")


def _setting(name: str, meaning: str) -> Any:
    return Option(metavar="N", help=f"{meaning} Initially {getattr(Settings, name)}.")


@options.taking(options.OF_SOURCES)
def run(
    context: typer.Context,
    sources: options.Sources = None,
    collection: Annotated[
        str | None,
        Option(metavar="NAME", help="The collection to sync. Default: the source's name."),
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="For documents that name none. Default: auto, to detect it."),
    ] = None,
    append: Annotated[
        bool | None,
        Option("--append/--no-append", help="Keep documents that leave the source."),
    ] = None,
    *,
    changed_column: Annotated[
        str | None, Option(metavar="NAME", help="A query's column that changes when a row does.")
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
        Option(metavar="default|paper", help="Reset all settings; paper turns our additions off."),
    ] = None,
    min_class: Annotated[int | None, _setting("min_class", "A descriptor's lowest class.")] = None,
    min_count: Annotated[
        int | None, _setting("min_count", "How often the lexicon must have seen a descriptor.")
    ] = None,
    min_sim2: Annotated[int | None, _setting("min_sim2", "Shared descriptors for an edge.")] = None,
    ceiling: Annotated[
        int | None, _setting("ceiling", "The most documents of a productive term; 0 for any.")
    ] = None,
    boilerplate: Annotated[
        int | None, _setting("boilerplate", "Ignore passages in this many documents; 0 for none.")
    ] = None,
    duplicates: Annotated[bool | None, Option(help="Group equal texts. Initially on.")] = None,
    stop_terms: Annotated[
        list[str] | None, Option("--stop-term", metavar="WORD", help="Ignore a word. Repeatable.")
    ] = None,
    unstop_terms: Annotated[
        list[str] | None, Option("--unstop-term", metavar="WORD", help="Count it again.")
    ] = None,
    neighbours: Annotated[int | None, _setting("neighbours", "Neighbours per document.")] = None,
    min_link_score: Annotated[
        float | None, _setting("min_link_score", "A related link's lowest score.")
    ] = None,
    threads: options.Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="tcp://HOST:PORT", help="Compute on a dask.distributed cluster.")
    ] = None,
    quiet: Quiet = False,
    form: Form = Format.TABLE,
    db: Db = None,
    **_: Any,
) -> None:
    """Sync documents, and update all that is derived from them.

    With no source, every collection is synced. A collection remembers its sources and how they are
    read, and the index remembers its settings.
    """
    arguments = options.passed_on(context, "sources", "dry_run")
    with open_index(db, quiet) as index:
        if dry_run:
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


def remove(
    keys: options.AnyKeys = None,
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
    with open_index(db, quiet) as index, progress_bars(quiet) as progress:
        summary = index.remove(
            *keys or (), collection=collection, everything=everything, progress=progress
        )
    if not quiet:
        print_summary(summary, form)
