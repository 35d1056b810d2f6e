"""The related lists as a data file for a site generator."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from indexer.errors import UsageError
from indexer.publishing.splicing.stored import Linked
from indexer.sources.walk import key_of


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    title: str
    url: str | None
    score: float


def encoded(documents: Iterable[Linked]) -> bytes:
    """A line for each document, so that a diff of two nights can be read."""
    lines = []
    for file, *_, related in documents:
        entries = [Entry(key_of(to.path), to.title, to.url, round(s, 3)) for to, s in related]
        lines.append(msgspec.json.encode({key_of(file.path): entries})[1:-1])
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def save(path: Path, content: bytes) -> None:
    """Replaces only an earlier file of this kind."""
    try:
        earlier = path.read_bytes() if path.exists() else b""
        if earlier:
            msgspec.json.decode(earlier, type=dict[str, list[Entry]])
        if earlier != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        raise UsageError(f"{path}: holds other data; give --data another name") from None
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}") from None
