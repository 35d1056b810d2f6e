"""A title or alias with the punctuation that its words leave out: "C++", "§ 4", ".NET"."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import regex
from xxhash import xxh3_64_intdigest

# What a page is called for its function, which says nothing of its subject.
GENERIC = frozenset(
    """
    about, about us, abstract, agenda, appendix, archive, bibliography, changelog, conclusion,
    contact, contents, description, document, draft, example, examples, general, glossary, help,
    home, index, introduction, letter, memo, minutes, miscellaneous, news, note, notes, overview,
    preface, readme, references, report, see also, summary, table of contents, untitled, welcome,
    allgemein, allgemeines, anhang, anlage, archiv, beispiel, beispiele, bericht, beschreibung,
    brief, dokument, einführung, einleitung, entwurf, fazit, glossar, hilfe, hinweis, hinweise,
    impressum, inhalt, inhaltsverzeichnis, kontakt, literatur, notiz, notizen, ohne titel,
    protokoll, siehe auch, sonstiges, startseite, tagesordnung, unbenannt, verschiedenes, vorwort,
    willkommen, zusammenfassung, über uns, übersicht
    """.replace("\n    ", " ").strip().split(", ")
)  # fmt: skip

_EDGES = regex.compile(r"([^\p{L}\p{N}]*)(.*[\p{L}\p{N}]\p{M}*)?(.*)", regex.DOTALL)
# Left out when two phrases are compared. A line break is not.
_UNMARKED = regex.compile(r"[\w\p{Zs}\t\p{Pd}\p{Cf}'’]+")
# At a name's edge these belong to it. Others, as in "Yahoo!", may be missing from a text.
_SYMBOL = regex.compile(r"[\p{S}§#%&*@/\\]|^\.$|--")
_SPACES = b"", b" ", "\u00a0".encode(), "\u202f".encode(), "\u2009".encode()


@dataclass(frozen=True)
class Name:
    hash: int
    is_generic: bool
    lead: bytes = b""
    marks: str = ""  # Between its words.
    tail: bytes = b""
    has_symbol: bool = False  # Then a text must have the lead and the tail too.

    @classmethod
    @lru_cache(maxsize=1 << 16)
    def of(cls, name: str) -> Self:
        known = xxh3_64_intdigest(name.encode()) >> 1, name.lower() in GENERIC
        if name.replace(" ", "").isalnum():
            return cls(*known)
        lead, core, tail = map(str.strip, _EDGES.match(name).groups(""))  # type: ignore[union-attr]
        has_symbol = bool(_SYMBOL.search(lead) or (tail != "." and _SYMBOL.search(tail)))
        return cls(*known, lead.encode(), _UNMARKED.sub("", core), tail.encode(), has_symbol)

    @property
    def is_plain(self) -> bool:
        return not (self.lead or self.marks or self.tail)

    def span(self, text: bytes, start: int, end: int) -> tuple[int, int] | None:
        """The bytes that spell this name, given those of its words. None if it is not there."""
        if _UNMARKED.sub("", text[start:end].decode()) != self.marks:
            return None
        if not self.lead and not self.tail:
            return start, end
        before = [len(self.lead + s) for s in _SPACES if text.endswith(self.lead + s, 0, start)]
        after = [len(s + self.tail) for s in _SPACES if text.startswith(s + self.tail, end)]
        if before and after and (self.has_symbol or self.tail != b"."):
            return start - before[0], end + after[0]
        return None if self.has_symbol else (start, end)
