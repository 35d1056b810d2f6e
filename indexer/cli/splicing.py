"""Linking an archive in place from the command line."""

from typing import Annotated

import typer
from typer import Argument, Option

from indexer.cli import options
from indexer.cli.options import Db, Form, Quiet, open_index
from indexer.cli.output import Format, print_rows

app = typer.Typer()


@app.command()
def link(
    context: typer.Context,
    archive: Annotated[str, Argument(metavar="ARCHIVE", help="A folder that was indexed.")],
    out: Annotated[str, Argument(metavar="OUT", help="The folder for the copy.")],
    related: Annotated[
        bool, Option("--related", help="End each page with a list of related pages.")
    ] = False,
    heading: Annotated[
        str | None, Option(metavar="TEXT", help="Above that list. Default: by the page's language.")
    ] = None,
    ignore_navigation: Annotated[
        bool, Option("--ignore-navigation", help="Also link what only a page's menus link.")
    ] = False,
    data: Annotated[
        str | None, Option(metavar="FILE", help="Write the lists as JSON, for Hugo or Jekyll.")
    ] = None,
    collection: Annotated[
        str | None, Option(metavar="NAME", help="The archive's collection. Default: find out.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Do not copy these files. Repeatable.")
    ] = None,
    follow_links: options.FollowLinks = None,
    threads: options.Threads = None,
    quiet: Quiet = False,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Copy a folder, with links spliced into its HTML and Markdown.

    Every other byte stays, and the archive itself is not changed.
    """
    with open_index(db, quiet) as index:
        counts = index.link(**options.passed_on(context))
    if not quiet:
        print_rows([counts], form)
