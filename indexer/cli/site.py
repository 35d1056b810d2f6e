"""Publishing the site from the command line."""

import typer

app = typer.Typer()
