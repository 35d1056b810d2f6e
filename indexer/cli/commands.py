"""The commands. Each calls the method of the same name on `indexer.Index`."""

from typing import Annotated
lazy from importlib.metadata import version

import typer
from typer import Option

from indexer.cli import (
    db,
    filters,
    graphs,
    lexicon,
    links,
    methods,
    queries,
    run,
    site,
    splicing,
    topics,
)
from indexer.cli.options import STYLE

app = typer.Typer(**STYLE)
app.command()(run.run)
app.command()(queries.similar)
app.command()(queries.explain)
app.command()(queries.compare)
for part in methods, topics, links, site, splicing, graphs:
    app.add_typer(part.app)
app.command()(queries.sql)
app.command()(queries.collections)
app.command()(queries.documents)
app.command()(queries.problems)
app.command()(run.remove)
app.add_typer(filters.app, name="filter")
app.add_typer(filters.pair_app, name="pair")
app.add_typer(lexicon.app, name="lexicon")
app.add_typer(db.app, name="db")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"indexer {version('indexer')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the related documents in an archive, and keep them in PostgreSQL."""
