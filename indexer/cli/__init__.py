"""The command line: argument parsing and printing only."""

import gc
import io
import os
import re
import signal
import sys
from itertools import pairwise

from indexer.cli.commands import app
from indexer.cli.output import printable
from indexer.errors import IndexerError, UsageError

_TAKE_URLS = ("--db", "--source-db")
_URL_WITH_PASSWORD = re.compile(r"(?is)\S*?(?<!http)(?<!https)://(?:[^/]*:.*@|\S*password=)")


def main() -> None:
    gc.set_threshold(200_000)  # Imports and parsing make many objects, and hardly any cycles.
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # Closed by the caller.
            setattr(sys, name, io.TextIOWrapper(io.BytesIO()))
        getattr(sys, name).reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # Ends as Ctrl-C does.
    try:
        try:
            _refuse_stray_passwords(sys.argv)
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


def _refuse_stray_passwords(arguments: list[str]) -> None:
    """Messages repeat a wrong argument, and some arguments are stored."""
    for position, (before, argument) in enumerate(pairwise(arguments), 1):
        is_in_place = before in _TAKE_URLS or argument.partition("=")[0] in _TAKE_URLS
        if not is_in_place and _URL_WITH_PASSWORD.match(argument):
            raise UsageError(
                f"argument {position} is a URL with a password; put --db or --source-db before it"
            )
