"""The command line: argument parsing and printing only."""

import gc
import sys

from indexer.cli.commands import app
from indexer.cli.output import printable
from indexer.errors import IndexerError


def main() -> None:
    gc.set_threshold(200_000)  # Imports and parsing make many objects, and hardly any cycles.
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="indexer")
    except IndexerError as error:
        print(f"indexer: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Spares the collection at exit.
