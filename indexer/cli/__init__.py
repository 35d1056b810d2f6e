"""The command line: argument parsing and printing only."""

import gc
import io
import os
import sys

from indexer.cli.commands import app
from indexer.cli.output import printable
from indexer.errors import IndexerError


def main() -> None:
    gc.set_threshold(200_000)  # Imports and parsing make many objects, and hardly any cycles.
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # Closed by the caller.
            setattr(sys, name, io.TextIOWrapper(io.BytesIO()))
        getattr(sys, name).reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="indexer")
        finally:
            sys.stdout.flush()  # Here a failure can still be told in one line.
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"indexer: {printable(str(error))}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python tries again as it exits.
        sys.exit(1)
    except IndexerError as error:
        print(f"indexer: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Spares the collection at exit.
