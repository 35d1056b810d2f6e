"""What every reader yields."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

MAX_DOCUMENT_BYTES = 100_000_000
MAX_KEY_BYTES = 2_000  # A B-tree entry must fit a third of a page.
TOO_LARGE = f"larger than the limit of {MAX_DOCUMENT_BYTES // 10**6} MB for one document"


class Document(NamedTuple):
    key: str
    title: str
    body: bytes  # UTF-8, as the kernels and the database both take it
    language: str | None = None
    url: str | None = None
    published: date | None = None
    aliases: tuple[str, ...] = ()
    metadata: str = "{}"  # JSON


class Record(NamedTuple):
    """A document in a source. It is not parsed where its fingerprint is known already."""

    key: str
    fingerprint: int
    document: Document | None
    path: Path | str
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}" if self.line else str(self.path)


class Problem(NamedTuple):
    """A file that cannot be read or has no text, or a subfolder, whose key then ends in a slash.

    Unless a `Record` with the same key comes too, the stored document stays as it is, and so do
    those below a subfolder and those inside the file, whose keys go on with "#".
    """

    key: str
    message: str
    fingerprint: int | None = None  # Given where the same bytes would fail the same way again.


@dataclass(frozen=True)
class Fingerprints:
    """Hashes of the bytes that were parsed before, with what became of them."""

    keys: Mapping[int, str]
    problems: Mapping[int, str]  # Their messages.
    seed: int  # Stands for the options that bear on parsing.

    def of(self, data: bytes) -> int:
        return xxh3_64_intdigest(data, self.seed) >> 1  # Fits a bigint.


def storable(text: str) -> str:
    """PostgreSQL has no NUL in text."""
    return text.replace("\0", "")


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(storable(text).split()))


def checked_key(key: str) -> str:
    if "\0" in key:
        raise ValueError("the id holds a NUL character")
    if len(key.encode()) > MAX_KEY_BYTES:
        raise ValueError(f"the id is longer than the limit of {MAX_KEY_BYTES:,} bytes")
    return key
