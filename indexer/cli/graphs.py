"""Maps and statistics from the command line."""

import typer

app = typer.Typer()
