"""`indexer db`."""

import typer

from indexer.cli.options import STYLE, Db, open_index
from indexer.cli.output import printable

app = typer.Typer(help="Start, stop, reach or migrate the database.", **STYLE)


@app.command()
def url(db: Db = None) -> None:
    """Print a URL for psql, starting the private server if need be."""
    print(open_index(db).db_url())


@app.command()
def start(db: Db = None) -> None:
    """Start the private server."""
    index = open_index(db)
    index.db_start()
    print(f"The server in {printable(index.name)} is running.")


@app.command()
def stop(db: Db = None) -> None:
    """Stop the private server."""
    index = open_index(db)
    outcome = "has stopped" if index.db_stop() else "was not running"
    print(f"The server in {printable(index.name)} {outcome}.")


@app.command()
def upgrade(db: Db = None) -> None:
    """Create the schemas, or migrate them to this release."""
    index = open_index(db)
    outcome = "is now" if index.db_upgrade() else "was already"
    print(f"{printable(index.name)} {outcome} up to date.")
