"""The files that a user names: snippets, keys and stop words."""

import logging
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from indexer import arguments, sources
from indexer.arguments import Location
from indexer.errors import SourceError
from indexer.sources import streams
from indexer.sources.formats.content import UnreadableError, decode
from indexer.sources.options import Options
from indexer.sources.records import (
    MAX_DOCUMENT_BYTES,
    TOO_LARGE,
    Document,
    Fingerprints,
    Problem,
    storable,
)

LINES = "lines"

_HOLDS_LINES = re.compile(r"(?is)[^.]*|.*\.txt(?:\.(?:gz|xz|bz2))?")
_BEGINS_AS_JSON = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')

log = logging.getLogger("indexer")


def read_lines(location: Location) -> list[str]:
    """Without the space around them. Empty ones stay, so that positions are line numbers."""
    path = arguments.path(location)
    if path == streams.STDIN:
        sources.check(path)
    with streams.unpacked(path) as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    try:
        if len(data) > MAX_DOCUMENT_BYTES:
            raise UnreadableError(TOO_LARGE)
        return [line.strip() for line in storable(decode(data) if data else "").split("\n")]
    except UnreadableError as error:
        raise SourceError(f"{streams.name(path)}: {error}") from None


def read_snippets(location: Location, given: Mapping[str, Any]) -> Iterator[Document]:
    """A text file has a snippet a line, keyed by its number. All else is read as a run reads it."""
    path, options = arguments.path(location), Options(**given)
    if options.input_format == LINES or (not options.input_format and _holds_lines(path)):
        lines = enumerate(read_lines(path), 1)
        yield from (Document(str(number), "", line.encode()) for number, line in lines if line)
        return
    sources.check(path, options)
    for record in sources.read(path, options, Fingerprints({}, {}, 0)):
        if isinstance(record, Problem):
            log.warning("%s: %s", record.key, record.message)
        elif record.document:
            yield record.document


def _holds_lines(path: Path) -> bool:
    if path != streams.STDIN:
        return bool(_HOLDS_LINES.fullmatch(path.name)) and path.is_file()
    sources.check(path)
    return not _BEGINS_AS_JSON.match(sys.stdin.buffer.peek(1))  # type: ignore[union-attr]
