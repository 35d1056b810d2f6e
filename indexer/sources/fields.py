"""A record's named fields as a document."""

from typing import Any

import msgspec

from indexer.languages import language_code
from indexer.sources.dates import parse_date
from indexer.sources.records import Document, checked_key, one_line, storable

_FIELDS = frozenset({"id", "title", "text", "aliases", "url", "date", "language"})


def document_from(record: dict[str, Any]) -> Document:
    """Fields are known in any letter case, and others become metadata. Raises ValueError."""
    fields, metadata = record, {}
    if not record.keys() <= _FIELDS:
        fields = {}
        for name, value in record.items():
            plain = name.strip().lower()
            if plain in _FIELDS and (name == plain or plain not in record | fields):
                fields[plain] = value
            else:
                metadata[name] = value
    for name in "id", "text":
        if name not in fields:
            found = ", ".join(list(record)[:12]) or "none"
            raise ValueError(f'the record has no "{name}" field (its fields: {found})')
    if not (key := _text(fields, "id")).strip():
        raise ValueError('the "id" is empty')
    language, published = _text(fields, "language").strip(), _text(fields, "date").strip()
    return Document(
        checked_key(key),
        one_line(_text(fields, "title")),
        storable(_text(fields, "text")).encode(),
        language_code(language) if language else None,
        storable(_text(fields, "url")).strip() or None,
        parse_date(published) if published else None,
        _aliases(fields.get("aliases")),
        msgspec.json.encode(_storable(metadata)).decode() if metadata else "{}",
    )


def _text(fields: dict[str, Any], name: str) -> str:
    """Numbers count as text: an id may be 17 or, from a data frame, 17.0, and a title 1984."""
    value = fields.get(name)
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if type(value) in (int, float):
        return str(value).removesuffix(".0")
    raise ValueError(f'"{name}" must be text, not {msgspec.json.encode(value).decode()[:60]}')


def _aliases(value: Any) -> tuple[str, ...]:
    if not value:
        return ()
    aliases = value if isinstance(value, list) else [value]
    return tuple(filter(None, (one_line(_text({"aliases": one}, "aliases")) for one in aliases)))


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): _storable(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_storable(inner) for inner in value]
    return storable(value) if isinstance(value, str) else value
