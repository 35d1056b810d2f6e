"""Publishing the site from the command line."""

from typing import Annotated

import typer
from typer import Argument, Option

from indexer.cli.options import Db, Form, Quiet, open_index, passed_on
from indexer.cli.output import Format, print_rows
from indexer.cli.progress import progress_bars

app = typer.Typer()


@app.command()
def site(
    context: typer.Context,
    out: Annotated[str, Argument(metavar="OUT", help="The site's folder.")],
    where: Annotated[
        list[str] | None,
        Option(metavar="SQL", help="Publish what meets a condition on indexer.documents."),
    ] = None,
    collection: Annotated[
        list[str] | None, Option(metavar="NAME", help="Publish this collection. Repeatable.")
    ] = None,
    filter: Annotated[
        str | None, Option(metavar="NAME", help="Publish what matches a saved filter.")
    ] = None,
    widen: Annotated[
        bool, Option("--widen", help="Go on without an option that limited this site before.")
    ] = False,
    originals: Annotated[
        bool | None, Option(help="Copy the documents' files. Initially on; the site remembers it.")
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The site's name. Default: the collection's.")
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="de|en", help="Of the site's own words. Default: the documents'."),
    ] = None,
    templates: Annotated[
        str | None, Option(metavar="FOLDER", help="Templates and styles that replace ours.")
    ] = None,
    quiet: Quiet = False,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Write the archive as a static site, or update that site.

    Only changed files are written, and no file that the command did not write is touched.
    """
    arguments = passed_on(context, "out")
    with open_index(db, quiet) as index, progress_bars(quiet) as progress:
        result = index.site(out, progress=progress, **arguments)
    if quiet:
        return
    if form is not Format.TABLE:
        print_rows([result], form)
        return
    print(
        "Documents: {documents:,}. Files: {written:,} written, {unchanged:,} unchanged, "
        "{removed:,} removed.\n{address}".format_map(result)
    )
