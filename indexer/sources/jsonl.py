"""JSON Lines, plain or compressed."""

import codecs
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import Any

import msgspec
from xxhash import xxh3_64

from indexer.errors import SourceError
from indexer.sources.fields import document_from
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, TOO_LARGE, Document, Fingerprints, Record

_NAME = re.compile(r"(.+)\.(?:jsonl|ndjson)(?:\.gz|\.xz)?", re.IGNORECASE | re.DOTALL)
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}
_BUFFER_BYTES = 1 << 20
_PADDING = codecs.BOM_UTF8 + b" \t\r\n"


def stem(path: Path) -> str | None:
    """The file's name without its endings, if they are those of JSON Lines."""
    match = _NAME.fullmatch(path.name)
    return match[1] if match else None


def digest(path: Path) -> str:
    """A hash of the whole file as it lies on disk."""
    with _reporting(path), path.open("rb") as file:
        return file_digest(file, xxh3_64).hexdigest()


def read(path: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record]:
    for number, line in enumerate(_lines(path), 1):
        if len(line) > MAX_DOCUMENT_BYTES:
            raise SourceError(f"{path}, line {number}: {TOO_LARGE}")
        if not (line := line.strip(_PADDING)):
            continue
        fingerprint = fingerprints.of(line)
        if (key := fingerprints.keys.get(fingerprint)) is not None:
            yield Record(key, fingerprint, None, path, number)
            continue
        try:
            document = _parse(line)
        except ValueError as error:
            raise SourceError(f"{path}, line {number}: {error}") from None
        yield Record(document.key, fingerprint, document, path, number)


def _lines(path: Path) -> Iterator[bytes]:
    opener = _OPENERS.get(path.suffix.lower(), open)
    with _reporting(path), io.BufferedReader(opener(path, "rb"), _BUFFER_BYTES) as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        if encoding.startswith("utf-8"):
            yield from iter(partial(file.readline, MAX_DOCUMENT_BYTES + 1), b"")
        else:
            text = io.TextIOWrapper(file, encoding)
            yield from map(str.encode, iter(partial(text.readline, MAX_DOCUMENT_BYTES + 1), ""))


def _parse(line: bytes) -> Document:
    try:
        record = msgspec.json.decode(line)
        if isinstance(record, dict):
            return document_from(record)
    except UnicodeDecodeError:
        raise ValueError("not UTF-8; save the file in that encoding") from None
    except msgspec.DecodeError as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        raise ValueError(f"not valid JSON: {cause}; each line must hold one object") from None
    except RecursionError:
        raise ValueError("the record is nested too deeply") from None
    raise ValueError('not a JSON object such as {"id": "1", "title": "…", "text": "…"}')


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SourceError(f"{path}: cannot be read: {cause}") from None
