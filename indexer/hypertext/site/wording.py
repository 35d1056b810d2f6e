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
    # The statistics page
    "all_pairs": ("Pairs of documents", "Paare von Dokumenten"),
    "between": ("between collections", "zwischen Sammlungen"),
    "by_collection": ("Within and between collections", "In und zwischen Sammlungen"),
    "candidate_pairs": (
        "Compared, as they share a rare term",
        "Verglichen, weil sie einen seltenen Begriff teilen",
    ),
    "collections": ("Collection", "Sammlung"),
    "common_terms": (
        "Terms that describe most documents",
        "Begriffe, die die meisten Dokumente beschreiben",
    ),
    "comparisons": ("Comparisons", "Vergleiche"),
    "degrees": ("Ties per document", "Verbindungen je Dokument"),
    "documents_heading": ("Documents", "Dokumente"),
    "edges": ("Ties", "Verbindungen"),
    "log_edges": ("Ties (logarithmic)", "Verbindungen (logarithmisch)"),
    "mean_sim2": ("Mean sim2", "sim2 im Mittel"),
    "none_here": ("This archive has none.", "In diesem Archiv gibt es keine."),
    "per_cent": ("%", "\u00a0%"),
    "saved": ("Saved", "Eingespart"),
    "share": ("Share", "Anteil"),
    "statistics_lead": (
        "Two documents are tied if they share several rare terms. The strength of a tie, sim2, "
        "is the number of those terms. A document without a tie can still have related ones.",
        "Zwei Dokumente sind verbunden, wenn sie mehrere seltene Begriffe teilen. Die Stärke sim2 "
        "ist die Zahl dieser Begriffe. Auch ein Dokument ohne Verbindung kann verwandte haben.",
    ),
    "strengths": ("Strength of the ties", "Stärke der Verbindungen"),
    "unlinked": ("Without a tie", "Ohne Verbindung"),
    "unproductive": ("Unproductive terms", "Unproduktive Begriffe"),
    "unproductive_note": (
        "These describe so many documents that sharing one is no reason to compare two.",
        "Sie beschreiben so viele Dokumente, dass sie allein keinen Vergleich auslösen.",
    ),
    "within": ("within a collection", "innerhalb einer Sammlung"),
}


class Wording(SimpleNamespace):
    def __init__(self, language: str) -> None:
        column = LANGUAGES.index(language)
        super().__init__(**{name: phrases[column] for name, phrases in _PHRASES.items()})

    def number(self, value: float | None, decimals: int = 0) -> str:
        if value is None:
            return "–"
        return f"{value:,.{decimals}f}".translate(str.maketrans(",.", self.separators))

    def percent(self, share: float | None) -> str:
        return "–" if share is None else self.number(100 * share, 1) + self.per_cent

    def count(self, documents: int) -> str:
        return f"{self.number(documents)} {self.document if documents == 1 else self.documents}"

    def day(self, day: date) -> str:
        return self.date.format(day, month=self.months.split()[day.month - 1])
