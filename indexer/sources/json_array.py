"""A JSON file: an array of objects, an object around such an array, or objects in a row."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexer.errors import SourceError
from indexer.sources import streams
from indexer.sources.fields import names_a_document, object_parser
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, TOO_DEEP, TOO_LARGE, Fingerprints, Record

_CHUNK = 1 << 20  # Characters.
_LONGEST_TOKEN = 12  # Other than a string. An error this near the buffer's end may be a cut.
_VISIBLE = re.compile(r"[^\s\0\x1a\ufeff]")
_DECODER = json.JSONDecoder(strict=False)


def read(path: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record]:
    with streams.unpacked(path) as file:
        yield from records(file, streams.name(path), options, fingerprints)


def records(
    file: io.BufferedReader, name: str, options: Options, fingerprints: Fingerprints
) -> Iterator[Record]:
    parse = object_parser(name, options)
    encoding = json.detect_encoding(file.peek()[:4])
    scanner = _Scanner(io.TextIOWrapper(file, encoding, "surrogateescape"))
    number = 1
    try:
        for value, source in _values(scanner, options):
            fingerprint = fingerprints.of(source.encode(errors="surrogatepass"))
            document = None if fingerprint in fingerprints.keys else parse(value)
            key = document.key if document else fingerprints.keys[fingerprint]
            yield Record(key, fingerprint, document, f"{name}, record {number}", scanner.line)
            number += 1
    except (ValueError, RecursionError) as error:
        cause = TOO_DEEP if isinstance(error, RecursionError) else error
        raise SourceError(f"{name}, record {number}, line {scanner.line}: {cause}") from None


class _Scanner:
    """Holds about one value of the file at a time. `line` is where the last one began."""

    def __init__(self, file: io.TextIOWrapper) -> None:
        self._file, self._text, self._at = file, "", 0
        self.line = self._next_line = 1

    def peek(self) -> str:
        """The next visible character, or "" at the end."""
        while True:
            match = _VISIBLE.search(self._text, self._at)
            self._advance(match.start() if match else len(self._text))
            if match or not self._fill():
                self.line = self._next_line
                return match[0] if match else ""

    def skip(self, sign: str) -> bool:
        if found := self.peek() == sign:
            self._at += 1
        return found

    def value(self) -> tuple[Any, str]:
        """The next value, and the text that it was read from."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                return value, self._advance(end)
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated")
                if (is_open or error.pos + _LONGEST_TOKEN > len(self._text)) and self._fill():
                    continue
                self.line += self._text.count("\n", self._at, error.pos)
                cause = error.msg.removesuffix(" starting at")
                raise ValueError(f"not valid JSON: {cause}") from None

    def _advance(self, end: int) -> str:
        passed, self._at = self._text[self._at : end], end
        self._next_line += passed.count("\n")
        return passed

    def _fill(self) -> bool:
        """Doubles what is held, so that a long value takes linear time."""
        held = len(self._text) - self._at
        if held > MAX_DOCUMENT_BYTES:
            raise ValueError(TOO_LARGE)
        if more := self._file.read(min(max(held, _CHUNK), MAX_DOCUMENT_BYTES + 1 - held)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)


def _values(scanner: _Scanner, options: Options) -> Iterator[tuple[Any, str]]:
    while scanner.peek():
        if scanner.skip("["):
            while not scanner.skip("]"):
                yield scanner.value()
                if not scanner.skip(",") and scanner.peek() != "]":
                    cause = "a comma is missing" if scanner.peek() else "the file breaks off"
                    raise ValueError(f"not valid JSON: {cause}")
        else:
            value, source = scanner.value()
            inner = _wrapped(value, options)
            yield from ((one, json.dumps(one)) for one in inner) if inner else [(value, source)]


def _wrapped(value: Any, options: Options) -> list[Any]:
    """The records in the likes of {"count": 2, "articles": [{…}, {…}]}."""

    def is_record(value: Any) -> bool:
        return isinstance(value, dict) and names_a_document(list(value), options)

    if not isinstance(value, dict) or is_record(value):
        return []
    lists = [one for one in value.values() if isinstance(one, list) and one and is_record(one[0])]
    return lists[0] if len(lists) == 1 else []
