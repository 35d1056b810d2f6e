"""What the site says, in English and German. Templates know it as `say`."""

from datetime import date
from types import SimpleNamespace

LANGUAGES = ("en", "de")

_PHRASES = {
    "a_to_z": ("A to Z", "A bis Z"),
    "all_documents": ("All documents", "Alle Dokumente"),
    "also": ("Also:", "Auch:"),
    "archive": ("Archive", "Archiv"),
    "backlinks": ("Linked from", "Verweise hierher"),
    "central": ("Typical documents", "Typische Dokumente"),
    "date": ("{0.day} {month} {0.year}", "{0.day}. {month} {0.year}"),
    "document": ("document", "Dokument"),
    "documents": ("documents", "Dokumente"),
    "in_topics": ("in {} topics", "in {} Themen"),
    "legend": ("How to read the map", "So liest man die Karte"),
    "letters": ("Initial letters", "Anfangsbuchstaben"),
    "map_legend": (
        "The heavier a line, the more alike the two documents are. A coloured line joins documents "
        "that share several rare terms, and the number says how many. The larger a dot, the more "
        "such ties its document has.",
        "Je kräftiger eine Linie, desto ähnlicher sind sich die beiden Dokumente. Eine farbige "
        "Linie verbindet Dokumente, die mehrere seltene Begriffe teilen; die Zahl sagt, wie viele. "
        "Je größer ein Punkt, desto mehr solcher Verbindungen hat sein Dokument.",
    ),
    "months": (
        "January February March April May June July August September October November December",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    ),
    "more": ("More", "Weitere"),
    "more_results": ("More results", "Weitere Treffer"),
    "near_duplicate": ("nearly the same", "fast gleich"),
    "needs_script": (
        "The search needs JavaScript. All documents are listed here:",
        "Die Suche braucht JavaScript. Alle Dokumente stehen hier:",
    ),
    "neighbourhood": ("Neighbourhood", "Umgebung"),
    "no_results": ("Nothing found", "Nichts gefunden"),
    "no_text": ("This document has no readable text.", "Dieses Dokument hat keinen lesbaren Text."),
    "no_topic": ("Documents without a topic", "Dokumente ohne Thema"),
    "one_result": ("1 result", "1 Treffer"),
    "original": ("Original:", "Original:"),
    "pages": ("Pages", "Seiten"),
    "related": ("Related documents", "Verwandte Dokumente"),
    "results": ("{} results", "{} Treffer"),
    "search": ("Search", "Suche"),
    "search_failed": (
        "The search index cannot be loaded.",
        "Der Suchindex lässt sich nicht laden.",
    ),
    "search_hint": (
        "Type one or more words in the box above. The start of a word is enough.",
        "Geben Sie oben ein oder mehrere Wörter ein. Der Anfang eines Wortes genügt.",
    ),
    "separators": (",.", ".,"),
    "skip": ("Skip to the content", "Zum Inhalt springen"),
    "statistics": ("Statistics", "Statistik"),
    "topic": ("Topic", "Thema"),
    "topics": ("Topics", "Themen"),
}


class Wording(SimpleNamespace):
    def __init__(self, language: str) -> None:
        column = LANGUAGES.index(language)
        super().__init__(**{name: phrases[column] for name, phrases in _PHRASES.items()})

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}".translate(str.maketrans(",.", self.separators))

    def count(self, documents: int) -> str:
        return f"{self.number(documents)} {self.document if documents == 1 else self.documents}"

    def day(self, day: date) -> str:
        return self.date.format(day, month=self.months.split()[day.month - 1])
