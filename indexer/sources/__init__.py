"""Files and folders as streams of documents."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from indexer.errors import SourceError, UsageError
from indexer.sources import delimited, folder, json_array, jsonl, streams, workbook
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Problem, Record
from indexer.sources.streams import STDIN

# The readers of record files, by extension. These are also the choices for `--input-format`.
FORMATS = {
    "jsonl": jsonl.read,
    "ndjson": jsonl.read,
    "json": json_array.read,
    "csv": delimited.read,
    "tsv": delimited.read,
    "xlsx": workbook.read,
}
_RECORD_FILE = re.compile(rf"(?is)(.+)\.({'|'.join(FORMATS)})(?:\.(?:gz|xz|bz2))?")
_URL = re.compile(r"\w:/|password=")  # A path has lost the second slash.


def check(source: Path, options: Options = Options()) -> None:  # noqa: B008
    """Raise an error unless the source is there and of a kind that can be read."""
    kind = _format(source, options)
    if kind and kind not in FORMATS:
        raise UsageError(f"unknown --input-format {kind!r}; choose from {', '.join(FORMATS)}")
    if source == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise SourceError("stdin: nothing is piped in; pipe in records or name a file")
        return
    try:
        source.stat()
    except OSError as error:
        if _URL.search(str(source)):  # It may hold a password, so it is not repeated.
            raise UsageError(
                "a source is a file or a folder, not a URL; "
                "name the index's database with --db, or a query's with --source-db"
            ) from None
        cause = "no such file or folder" if isinstance(error, FileNotFoundError) else error.strerror
        raise SourceError(f"{source}: {cause}") from None
    if not source.is_dir() and not source.is_file():
        raise SourceError(f"{source}: not a regular file; to read a pipe, give - as the source")
    if not (kind or source.is_dir() or folder.reads(source)):
        raise SourceError(
            f"{source}: its name shows no known format; "
            f"if it holds records, pass --input-format {'|'.join(FORMATS)}"
        )


def default_name(source: Path) -> str:
    """What a source's collection is called unless the user says otherwise."""
    if source == STDIN:
        return "stdin"
    if match := _RECORD_FILE.fullmatch(source.name):
        return match[1]
    return (source.stem if source.is_file() else source.name) or "root"


def digest(source: Path) -> str | None:
    """A hash of a record file's bytes. Other sources have none: they are always read."""
    is_records = _RECORD_FILE.fullmatch(source.name) and source.is_file()
    return streams.digest(source) if is_records else None


def read(source: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record | Problem]:
    kind = _format(source, options)
    return (FORMATS[kind] if kind else folder.read)(source, options, fingerprints)


def _format(source: Path, options: Options) -> str | None:
    """None for all but record files."""
    if source != STDIN and not source.is_file():
        return None
    match = _RECORD_FILE.fullmatch(source.name)
    named = "jsonl" if source == STDIN else match[2] if match else ""
    return (options.input_format or named).lower() or None
