"""JSON Lines: one object a line."""

import codecs
import io
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from indexer.errors import SourceError
from indexer.sources import json_array, streams
from indexer.sources.fields import NOT_UNICODE, object_parser
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, TOO_DEEP, TOO_LARGE, Fingerprints, Record

_PADDING = codecs.BOM_UTF8 + b" \t\r\n\0\x1a"


def read(path: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record]:
    name = streams.name(path)
    parse = object_parser(name, options)
    with streams.unpacked(path) as file:
        if file.peek()[:100].lstrip(_PADDING).startswith(b"["):
            yield from json_array.records(file, name, options, fingerprints)
            return
        for number, line in enumerate(_lines(file), 1):
            if len(line) > MAX_DOCUMENT_BYTES:
                raise SourceError(f"{name}, line {number}: {TOO_LARGE}")
            if not (line := line.strip(_PADDING)):
                continue
            fingerprint = fingerprints.of(line)
            if (key := fingerprints.keys.get(fingerprint)) is not None:
                yield Record(key, fingerprint, None, name, number)
                continue
            try:
                document = parse(_decode(line))
            except ValueError as error:
                raise SourceError(f"{name}, line {number}: {error}") from None
            yield Record(document.key, fingerprint, document, name, number)


def _lines(file: io.BufferedReader) -> Iterator[bytes]:
    encoding = json.detect_encoding(file.peek()[:4])
    if encoding.startswith("utf-8"):
        return iter(partial(file.readline, MAX_DOCUMENT_BYTES + 1), b"")
    text = io.TextIOWrapper(file, encoding)
    return map(str.encode, iter(partial(text.readline, MAX_DOCUMENT_BYTES + 1), ""))


def _decode(line: bytes) -> Any:
    try:
        try:
            return msgspec.json.decode(line)
        except msgspec.DecodeError:
            # Slower, but takes what is almost JSON: pandas' NaN, and a bare tab in a string.
            return json.loads(line.decode(), strict=False)
    except UnicodeError:
        raise ValueError(NOT_UNICODE) from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"not valid JSON: {cause}; each line must hold one object") from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
