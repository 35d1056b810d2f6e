"""What the site knows of every published document and topic, without their texts."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from indexer.hypertext.site import addresses, prose

File = tuple[str, bytes]  # An address and its content.

OPENING_LENGTH = 150


class Entry(NamedTuple):
    address: str
    title: str  # Never empty.
    opening: str
    published: date | None

    @classmethod
    def of(cls, address: str, key: str, title: str, start: str, published: date | None) -> Entry:
        """`start` is the beginning of the body."""
        if not (title := " ".join(title.split())):
            title = prose.title_from(start) or key.strip() or "…"
            start = " ".join(start.split()).removeprefix(title.removesuffix(" …")).lstrip(". ")
            start = f"… {start}" if start and title.endswith(" …") else start
        return cls(address, title, prose.opening(start, title, OPENING_LENGTH), published)


@dataclass(eq=False)
class Topic:
    id: int
    label: str
    terms: list[str]
    members: list[Entry]  # The most central first, those of its children included.
    parent: Topic | None = None
    children: list[Topic] = field(default_factory=list)

    @property
    def address(self) -> str:
        return addresses.of_topic(self.id)


class Related(NamedTuple):
    entry: Entry
    words: list[str]
    is_near_duplicate: bool


class Original(NamedTuple):
    """A copy within the site, or with a host a URL."""

    address: str
    name: str
    is_download: bool = False
    host: str | None = None
