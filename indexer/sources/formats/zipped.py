"""XML in a ZIP archive, as DOCX and ODT keep it. It is streamed, and entities are refused."""

from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.parsers import expat
from zipfile import ZipFile

from indexer.sources.formats.content import ENCRYPTED, MAX_DEPTH, TOO_DEEP, Content, UnreadableError

MAX_UNPACKED_BYTES = 500_000_000
OLE = b"\xd0\xcf\x11\xe0"  # How Word's older and its encrypted files begin.


class Event(NamedTuple):
    """An element's start, with attributes; its end, with "/" before the name; or text in it."""

    name: str  # Like the attributes' names, without a namespace.
    attributes: dict[str, str]
    text: str = ""


def events(archive: ZipFile, part: str, skip: Collection[str] = ()) -> Iterator[Event]:
    """What a part holds outside the elements named in `skip`. A missing part holds nothing."""
    if part not in archive.namelist():
        return
    entry = archive.getinfo(part)
    if entry.flag_bits & 1:
        raise UnreadableError(ENCRYPTED)
    if entry.file_size > MAX_UNPACKED_BYTES:  # zipfile unpacks no more than is declared.
        raise UnreadableError(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    found: list[Event] = []
    path = [""]  # The open elements, with "" for the skipped ones.

    def start(name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        path.append("" if name in skip or (len(path) > 1 and not path[-1]) else name)
        if len(path) > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
        if path[-1]:
            found.append(Event(name, {k.rpartition(":")[2]: v for k, v in attributes.items()}))

    def end(_: str) -> None:
        if name := path.pop():
            found.append(Event(f"/{name}", {}))

    def text(characters: str) -> None:
        if path[-1]:
            found.append(Event(path[-1], {}, characters))

    def refuse(*_: object) -> None:
        raise UnreadableError("declares XML entities, which no office program does")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse
    with archive.open(entry) as file:
        while chunk := file.read(1 << 20):
            parser.Parse(chunk)
            yield from found
            found.clear()
    parser.Parse(b"", True)
    yield from found


def properties(archive: ZipFile, part: str) -> dict[str, str]:
    return {name: text for name, _, text in events(archive, part) if text}


class Paragraphs:
    """Collects text. A paragraph inside another, as in a text box or footnote, comes after it."""

    def __init__(self) -> None:
        self._all: list[list[str]] = []
        self._open: list[list[str]] = []
        self._heading: list[str] = []

    def open(self) -> None:
        self._open.append([])
        self._all.append(self._open[-1])

    def mark_heading(self) -> None:
        if self._open and not any(map(str.strip, self._heading)):
            self._heading = self._open[-1]

    def add(self, text: str) -> None:
        if self._open:
            self._open[-1].append(text)

    def close(self) -> None:
        self._open.pop()

    def content(self, title: str, date: str, author: str | None) -> Content:
        body = "\n\n".join("".join(parts).strip() for parts in self._all)
        return Content(body, title, "".join(self._heading), date, metadata={"author": author})
