"""Listing and naming clusters from the command line."""

import typer

app = typer.Typer()
