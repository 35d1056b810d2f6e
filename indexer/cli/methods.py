"""Clustering on demand from the command line."""

import typer

app = typer.Typer()
