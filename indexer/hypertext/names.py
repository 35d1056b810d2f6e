"""A title or alias with the punctuation that its words leave out: "C++", "§ 4", ".NET"."""

from dataclasses import dataclass
from typing import Self

import regex
from xxhash import xxh3_64_intdigest

from indexer.languages import SPACELESS_SCRIPTS

# What a page is called for its function, which says nothing of its subject.
_GENERIC_TITLES = """
    about, about us, abstract, agenda, appendix, bibliography, changelog, conclusion, contact,
    contents, description, document, draft, example, examples, general, glossary, help, home, index,
    introduction, letter, memo, minutes, miscellaneous, news, note, notes, overview, preface,
    readme, references, report, see also, summary, table of contents, untitled, welcome,
    allgemein, allgemeines, anhang, anlage, beispiel, beispiele, bericht, beschreibung, brief,
    dokument, einführung, einleitung, entwurf, fazit, glossar, hilfe, hinweis, hinweise, impressum,
    inhalt, inhaltsverzeichnis, kontakt, literatur, notiz, notizen, ohne titel, protokoll,
    siehe auch, sonstiges, startseite, tagesordnung, unbenannt, verschiedenes, vorwort, willkommen,
    zusammenfassung, über uns, übersicht
"""
_GENERIC = frozenset(map(str.strip, _GENERIC_TITLES.split(",")))
_LABEL = regex.compile(
    r"(?i)(§+|art\.?|artikel|abschnitt|anhang|anlage|kapitel|teil|annex|appendix|article|chapter"
    r"|part|rule|section)\s*(\d|[ivx]+\b)|\d{1,3}[a-z]?$"
)

_IN_WORD = r"[[\p{L}\p{Nl}\p{Nd}]--[" + "".join(SPACELESS_SCRIPTS.values()) + "ー]]"
_EDGES = regex.compile(rf"(?sV1)([^{_IN_WORD}]*)(.*{_IN_WORD}\p{{M}}*)?(.*)")
# Left out when two phrases are compared. A line break is not.
_UNMARKED = regex.compile(r"[\w\p{Zs}\t\p{Pd}\p{Cf}'’]+")
# At a name's edge these belong to it. Others, as in "Yahoo!", may be missing from a text.
_SYMBOL = regex.compile(r"[\p{S}\p{L}\p{N}§#%&*@/\\]|^\.$|--")
_SPACES = b"", b" ", "\u00a0".encode(), "\u202f".encode(), "\u2009".encode()


@dataclass(frozen=True, slots=True)
class Name:
    hash: int
    is_generic: bool
    is_label: bool  # Its place in a series, such as "Article 6".
    lead: bytes
    marks: str  # Between its words.
    tail: bytes
    has_symbol: bool  # Then a text must have the lead and the tail too.

    @classmethod
    def of(cls, name: str) -> Self:
        lead, core, tail = map(str.strip, _EDGES.match(name).groups(""))  # type: ignore[union-attr]
        return cls(
            xxh3_64_intdigest(name.encode()) >> 1,
            name.lower() in _GENERIC,
            bool(_LABEL.match(name)),
            lead.encode(),
            _UNMARKED.sub("", core),
            tail.encode(),
            bool(_SYMBOL.search(lead) or (tail != "." and _SYMBOL.search(tail))),
        )

    @property
    def has_edges(self) -> bool:
        return bool(self.lead or self.tail)

    @property
    def symbols(self) -> tuple[bytes, ...]:
        return (self.lead, self.tail) if self.has_symbol else ()

    def margins(self, text: bytes, start: int, end: int) -> tuple[int, int] | None:
        """How many bytes before and after its words spell this name. None if it is not there."""
        if _UNMARKED.sub("", text[start:end].decode()) != self.marks:
            return None
        if self.has_edges:
            before = [len(self.lead + s) for s in _SPACES if text.endswith(self.lead + s, 0, start)]
            after = [len(s + self.tail) for s in _SPACES if text.startswith(s + self.tail, end)]
            if before and after and (self.has_symbol or self.tail != b"."):
                return before[0], after[0]
        return None if self.has_symbol else (0, 0)
