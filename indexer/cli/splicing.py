"""Linking an archive in place from the command line."""

import typer

app = typer.Typer()
