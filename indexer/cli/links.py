"""Listing and blocking links from the command line."""

from typing import Annotated

import typer
from typer import Argument, Option

from indexer.cli.options import STYLE, Db, Form, InCollection, Key, Keys, Quiet, open_index
from indexer.cli.output import Format, print_documents, print_rows

app = typer.Typer()
block_app = typer.Typer(help="Keep links off some words, or away from a document.", **STYLE)
unblock_app = typer.Typer(help="Lift a block.", **STYLE)
app.add_typer(block_app, name="block")
app.add_typer(unblock_app, name="unblock")

Phrases = Annotated[
    list[str], Argument(metavar="PHRASE...", help="Each a word, or several in quotes.")
]


@app.command()
def links(
    key: Key,
    collection: InCollection = None,
    kind: Annotated[str | None, Option(metavar="inline|related", help="Only these links.")] = None,
    inbound: Annotated[bool, Option("--inbound", help="The links that lead to it.")] = False,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """List a document's links."""
    with open_index(db) as index:
        rows = index.links(key, collection, kind=kind, inbound=inbound)
    print_documents(rows, form, "kind score anchor key title")


@block_app.command("anchor")
def block_anchor(phrases: Phrases, quiet: Quiet = False, db: Db = None) -> None:
    """Set no link on these words, in any of their forms."""
    with open_index(db, quiet) as index:
        index.block_anchor(*phrases)


@block_app.command("target")
def block_target(
    keys: Keys, collection: InCollection = None, quiet: Quiet = False, db: Db = None
) -> None:
    """Let no link lead to these documents."""
    with open_index(db, quiet) as index:
        index.block_target(*keys, collection=collection)


@block_app.command("list")
def block_list(form: Form = Format.TABLE, db: Db = None) -> None:
    """List the blocked anchors and targets."""
    with open_index(db) as index:
        print_rows(index.block_list(), form)


@unblock_app.command("anchor")
def unblock_anchor(phrases: Phrases, quiet: Quiet = False, db: Db = None) -> None:
    """Allow links on these words again."""
    with open_index(db, quiet) as index:
        index.unblock_anchor(*phrases)


@unblock_app.command("target")
def unblock_target(
    keys: Keys, collection: InCollection = None, quiet: Quiet = False, db: Db = None
) -> None:
    """Allow links to these documents again."""
    with open_index(db, quiet) as index:
        index.unblock_target(*keys, collection=collection)
