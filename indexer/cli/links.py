"""Listing and blocking links from the command line."""

import typer

app = typer.Typer()
