"""Which of a record's fields is which, and the document that they make."""

import logging
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from indexer.languages import language_code
from indexer.sources.dates import parse_date
from indexer.sources.options import Options
from indexer.sources.records import MAX_TITLE, Document, as_json, checked_key, one_line, storable
lazy from indexer.sources.formats import content, html

NOT_UNICODE = "not valid UTF-8; save the file in that encoding"

# Each field's other names, best first. For id and text, those between two bars are equally good.
SYNONYMS = {
    "id": "key uid uuid guid identifier docid documentid articleid postid pageid kennung schlüssel "
    "dokumentid artikelid | nr nummer number slug path pfad filename dateiname",
    "title": "titel headline heading überschrift subject betreff posttitle stichwort lemma name",
    "text": "body content contents fulltext bodytext postcontent inhalt volltext artikeltext "
    "| html article artikel message nachricht definition "
    "| description beschreibung abstract summary zusammenfassung",
    "aliases": "alias aliase synonyms synonyme",
    "url": "link permalink uri href",
    "date": "datum published publishedat publishedon publishdate publicationdate datepublished "
    "pubdate postdate veröffentlicht erscheinungsdatum created createdat erstellt timestamp",
    "language": "lang sprache",
}
_REQUIRED = ("id", "text")

# How exports spell a missing date, language, URL or list of aliases.
_NOTHING = re.compile(r"(?i)|-|null|none|na[nt]?|#?n/a|\\N|\[\]|-?infinity|0000-00-00.*")
_ALIAS_SEPARATOR = re.compile(r"""[;|\n]|^\[['"]|['"], ?['"]|['"]\]$""")
_BLOCK = r"(?:p|div|h[1-6]|[uod]l|table|blockquote|pre|article|section|figure|body|html)"
_BEGINS_AS_HTML = re.compile(rf"(?is)\s*<(?:{_BLOCK}(?:>|\s+[\w-]+=)|!doctype html|!-- wp:).*</")
_HAS_HTML = re.compile(
    rf"<(?i:/(?:{_BLOCK}|[abiu]|em|strong|span|code|font|su[bp])>|p>|br ?/?>|img\s+[\w-]+=)"
    r"|&(?:amp|nbsp|quot|[lg]t|[aouAOU]uml|szlig|#\d+);"
)

log = logging.getLogger("indexer")


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFC", name).casefold()
    return re.sub(r"[\W_]", "", name).replace("ü", "ue").replace("ö", "oe")


_RANKS = {
    _plain(name): (ours, rank)
    for ours, names in SYNONYMS.items()
    for rank, tier in enumerate([ours, *names.split("|" if ours in _REQUIRED else None)])
    for name in tier.split()
}


def candidates(names: Sequence[str], options: Options) -> dict[str, list[int]]:
    """For each of our fields that is among `names`, the positions of its best matches."""
    plain = [_plain(name) for name in names]

    def best(wanted: str, ranks: dict[int, int]) -> list[int]:
        keys = {at: (rank, names[at] != wanted) for at, rank in ranks.items()}
        least = min(keys.values(), default=None)
        return [at for at, key in keys.items() if key == least]

    found = {
        ours: best(theirs, {at: 0 for at, name in enumerate(plain) if name == _plain(theirs)})
        for ours, theirs in options.fields.items()
        if theirs
    }
    # A title or URL that the user makes the id stays a title or URL too.
    taken = {at for ours, positions in found.items() if ours != "id" for at in positions}
    known = {at: _RANKS[name] for at, name in enumerate(plain) if name in _RANKS}
    for ours in SYNONYMS.keys() - options.fields.keys():
        ranks = {at: rank for at, (one, rank) in known.items() if one == ours and at not in taken}
        found[ours] = best(ours, ranks)
    if not options.fields.get("id") and not found.get("id"):
        found["id"] = found.get("url", [])
    return {ours: positions for ours, positions in found.items() if positions}


def names_a_document(names: Sequence[str], options: Options) -> bool:
    return candidates(names, options).keys() >= set(_REQUIRED)


class Layout:
    """The meaning of a header, or of one object's field names. Raises ValueError."""

    def __init__(self, names: Sequence[str], options: Options) -> None:
        # Files often hold texts that merely talk about HTML. A site's tables seldom do.
        self._is_html = _HAS_HTML.search if options.query else _BEGINS_AS_HTML.match
        self._names, self._date_order = names, options.date_order
        found = candidates(names, options)
        # What to tell the user about each field that `--field` names in vain.
        self.absent = {
            ours: f'there is no field "{theirs}" for --field {ours} (found: {_listed(names)})'
            for ours, theirs in options.fields.items()
            if theirs and ours not in found
        }
        for ours in _REQUIRED:
            advice = f"name one with --field {ours}=NAME"
            if ours not in found:
                cause = f'there is no "{ours}" field (found: {_listed(names)}); {advice}'
                raise ValueError(self.absent.get(ours, cause))
            if len(found[ours]) > 1:
                rivals = [names[at] for at in found[ours]]
                advice = advice if len(set(rivals)) > 1 else "rename all but one"
                raise ValueError(f"each of {_listed(rivals)} could be the {ours}; {advice}")
        self.positions = {ours: positions[0] for ours, positions in found.items()}
        self._others: dict[str, int] = {}
        for at, name in enumerate(names):
            if at not in self.positions.values():
                is_usable = name and name not in self._others
                self._others[name if is_usable else f"{name or 'column'} {at + 1}"] = at

    def document(self, values: Sequence[Any], skip_empty: bool = False) -> Document:
        """With `skip_empty`, the metadata leaves out empty strings."""
        at, names = self.positions, self._names
        if not (key := _text(values[at["id"]], names[at["id"]])).strip():
            raise ValueError(f'the "{names[at["id"]]}" is empty; every record needs an id')
        title = _name(values[at["title"]], names[at["title"]]) if "title" in at else ""
        body = storable(_text(values[at["text"]], names[at["text"]]))
        if self._is_html(body):
            body = _without_markup(body)
        url = self._optional(values, "url", storable) if "url" in at else None
        aliases = _aliases(values[at["aliases"]], names[at["aliases"]]) if "aliases" in at else ()
        try:
            f"{title}{url}{''.join(aliases)}".encode()  # The database would refuse them later.
            return Document(
                checked_key(key),
                title,
                body.encode(),
                self._optional(values, "language", language_code) if "language" in at else None,
                url,
                self._optional(values, "date", self._date) if "date" in at else None,
                aliases,
                self._metadata(values, skip_empty) if self._others else "{}",
            )
        except UnicodeEncodeError as error:
            code = ord(error.object[error.start])
            half = f"holds \\u{code:x}, one half of a character; remove it"
            raise ValueError(NOT_UNICODE if 0xDC80 <= code <= 0xDCFF else half) from None

    def _metadata(self, values: Sequence[Any], skip_empty: bool) -> str:
        kept = {
            n: values[at] for n, at in self._others.items() if values[at] != "" or not skip_empty
        }
        return as_json(kept)

    def _optional(self, values: Sequence[Any], ours: str, convert: Callable[[str], Any]) -> Any:
        at = self.positions[ours]
        try:
            text = _text(values[at], self._names[at]).strip()
            return None if _NOTHING.fullmatch(text) else convert(text)
        except ValueError as error:
            advice = f'to keep "{self._names[at]}" as metadata, pass --field {ours}='
            raise ValueError(f"{error} ({advice})") from None

    def _date(self, text: str) -> Any:
        return parse_date(text, self._date_order)


def object_parser(source: str, options: Options) -> Callable[[Any], Document]:
    """Turns decoded JSON objects into documents. Each may have its own set of fields."""
    layouts: dict[tuple[str, ...], Layout] = {}

    def parse(record: Any) -> Document:
        if not isinstance(record, dict):
            raise ValueError('not a JSON object such as {"id": "1", "title": "…", "text": "…"}')
        if (layout := layouts.get(names := tuple(record))) is None:
            layout = Layout(names, options)
            if layout.absent and not layouts:
                log.warning("%s: in the first record read, %s", source, min(layout.absent.values()))
            if len(layouts) < 1_000:
                layouts[names] = layout
        return layout.document(tuple(record.values()))

    return parse


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:15]) + ", …" * (len(names) > 15) or "none"


def _text(value: Any, name: str) -> str:
    """Numbers count as text: an id may be 17 or, from a data frame, 17.0, and a title 1984."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if type(value) in (int, float, Decimal):
        return str(int(value) if value == int(value) else value)
    raise ValueError(f'"{name}" must be text, not {as_json(value)[:60]}')


def _name(value: Any, name: str) -> str:
    return one_line(_text(value, name))[:MAX_TITLE]


def _without_markup(body: str) -> str:
    if not re.search(rf"(?i)<(?:{_BLOCK}|br)\b", body):  # Blog software adds these on display.
        body = re.sub(r"\n\s*\n", "<p>", body).replace("\n", "<br>")
    try:
        return content.clean(html.fragment(body).body)
    except content.UnreadableError as error:
        raise ValueError(str(error)) from None


def _aliases(value: Any, name: str) -> tuple[str, ...]:
    if not isinstance(value, list):
        text = _text(value, name).strip()
        value = [] if _NOTHING.fullmatch(text) else _ALIAS_SEPARATOR.split(text)
    return tuple(filter(None, (_name(one, name) for one in value)))
