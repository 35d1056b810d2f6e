"""What every reader yields."""

import unicodedata
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

MAX_DOCUMENT_BYTES = 100_000_000
MAX_KEY_BYTES = 2_000  # A B-tree entry must fit a third of a page.
TOO_LARGE = f"larger than the limit of {MAX_DOCUMENT_BYTES // 10**6} MB for one document"
MAX_TITLE = 300  # Characters. What goes beyond is cut off.
MAX_NESTING = 100
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"

# What differs between two savings of one text. The order counts. PostgreSQL has no NUL in text.
_RESPELLINGS = {
    "\r\n": "\n",
    "\r": "\n",
    **dict.fromkeys(["\0", "\xad\n", "\xad", "\u200b", "\u2060", "\ufeff"], ""),
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
_ENCODER = msgspec.json.Encoder(decimal_format="number")


# Structs, because a named tuple takes five times as long to make.
class Document(msgspec.Struct, frozen=True, gc=False):
    key: str
    title: str
    body: bytes  # UTF-8, as the kernels and the database both take it
    language: str | None = None
    url: str | None = None
    published: date | None = None
    aliases: tuple[str, ...] = ()
    metadata: str = "{}"  # JSON


class Record(msgspec.Struct, frozen=True, gc=False):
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
    drafts: Set[int] = frozenset()
    drafts_met: set[int] = field(default_factory=set)  # The reader adds those it leaves out.

    def of(self, data: bytes) -> int:
        return xxh3_64_intdigest(data, self.seed) >> 1  # Fits a bigint.


def storable(text: str) -> str:
    """NFC, with LF line ends, no ligatures and nothing invisible in words."""
    is_latin = text.isascii() or len(text.encode("latin-1", "ignore")) == len(text)  # So in NFC.
    if is_latin and "\r" not in text and "\0" not in text and "\xad" not in text:
        return text
    for old, new in _RESPELLINGS.items():
        if old[0] in text:  # One character is found many times faster than a string or a pattern.
            text = text.replace(old, new)
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def as_json(value: Any, clean: Callable[[str], str] = storable) -> str:
    """With every string cleaned. Raises ValueError past the limit of nesting."""

    def cleaned(value: Any, levels: int) -> Any:
        if not isinstance(value, dict | list):
            return clean(value) if isinstance(value, str) else value
        if not levels:
            raise ValueError(TOO_DEEP)
        if isinstance(value, list):
            return [cleaned(inner, levels - 1) for inner in value]
        return {clean(name): cleaned(inner, levels - 1) for name, inner in value.items()}

    return _ENCODER.encode(cleaned(value, MAX_NESTING)).decode()


def checked_key(key: str) -> str:
    if "\0" in key:
        raise ValueError("the id holds a NUL character")
    if len(key.encode()) > MAX_KEY_BYTES:
        raise ValueError(f"the id is longer than the limit of {MAX_KEY_BYTES:,} bytes")
    return key
