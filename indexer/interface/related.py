"""The methods of `Index` that ask what is related. The SQL functions of docs/similar.md answer."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, TypedDict, Unpack

from indexer import arguments
from indexer.arguments import MAX_INTEGER, Key, Location, Name, strings
from indexer.errors import UsageError
from indexer.session import Row, Session
lazy from indexer.sources.folder import parse_file

_TYPES = {
    "keys": "text[]",
    "k": "integer",
    "collection": "text",
    "texts": "text[]",
    "unlike": "text[]",
    "unlike_texts": "text[]",
    "text_language": "text",
    "within_collection": "text",
    "language": "text",
    "published_from": "date",
    "published_to": "date",
    "metadata": "jsonb",
    "ids": "integer[]",
    "min_score": "float8",
    "half_life": "float8",
    "near_duplicates": "integer",
    "measure": "text",
}
_SIMILAR = "SELECT * FROM indexer.similar_to_examples({})".format(
    ", ".join(f"{name} => %({name})s::{kind}" for name, kind in _TYPES.items())
)
_RANKING_RUN = "SELECT id FROM indexer.runs WHERE seconds ? 'neighbours' LIMIT 1"

log = logging.getLogger("indexer")


class Choices(TypedDict, total=False):
    """Which documents may be results, and how they are ranked. None is the default."""

    within_collection: str | None
    language: str | None
    published_from: date | str | None
    published_to: date | str | None
    metadata: Mapping[str, Any] | None
    ids: Iterable[int] | None
    min_score: float | None
    half_life: float | None
    near_duplicates: int | None
    measure: str | None


class Related(Session):
    def similar(
        self,
        key: Key | Iterable[Key] | None = None,
        k: int = 10,
        collection: str | None = None,
        *,
        text: str | Iterable[str] | None = None,
        file: Location | Iterable[Location] | None = None,
        unlike: Key | Iterable[Key] | None = None,
        unlike_text: str | Iterable[str] | None = None,
        text_language: str | None = None,
        **choices: Unpack[Choices],
    ) -> list[Row]:
        """The documents most related to the examples: one or several keys, texts and files.

        An unknown key is an error. `collection` says where the keys are.
        """
        values = dict.fromkeys(_TYPES) | _checked(choices)
        keys, unliked, texts = strings(key), strings(unlike), strings(text)
        for path in [file] if isinstance(file, str | os.PathLike) else file or ():
            texts.append(_text_of(arguments.path(path)))
        if not keys and not texts:
            raise UsageError("name a KEY, a --text or a --file")
        collection = collection and arguments.text(collection)
        values |= {
            "keys": keys,
            "k": arguments.count("k", k),
            "collection": collection,
            "texts": texts,
            "unlike": unliked,
            "unlike_texts": strings(unlike_text),
            "text_language": text_language and arguments.language(text_language),
        }
        if collection and not keys and not unliked:
            raise UsageError("--collection is where a KEY is; did you mean --within-collection?")
        rows = self._call(_SIMILAR, values)
        if not rows or texts or len(keys + unliked) > 1:
            self._require_collection(values["within_collection"])
            for one in keys + unliked:
                self._require_document(one, collection)
        if not rows and not self.sql(_RANKING_RUN):
            log.warning("no run has reached the stage `neighbours`; do one without --until")
        return rows

    def explain(
        self, key: Key, other_key: Key, collection: Name = None, other_collection: Name = None
    ) -> list[Row]:
        """The shared terms and title mentions of a pair, with their shares of its score."""
        return self._about_pair("explain", key, other_key, collection, other_collection)

    def compare(
        self, key: Key, other_key: Key, collection: Name = None, other_collection: Name = None
    ) -> list[Row]:
        """Every measure of a pair."""
        return self._about_pair("compare", key, other_key, collection, other_collection)

    def _about_pair(self, function: str, key: Key, other_key: Key, *collections: Name) -> list[Row]:
        keys = strings([key, other_key])
        first, second = (name and arguments.text(name) for name in collections)
        query = f"SELECT * FROM indexer.{function}(%s::text, %s::text, %s::text, %s::text)"
        rows = self._call(query, [*keys, first, second])
        if not rows:
            self._require_document(keys[0], first)
            self._require_document(keys[1], second or first)
        return rows


def _text_of(path: Path) -> str:
    """All that the file holds, as one example."""
    return "\n".join(f"{one.title}\n{one.body.decode()}" for one in parse_file(path))


def _ids(given: Iterable[Any]) -> list[int]:
    """A string is refused, because its digits would permit other documents."""
    try:
        if not isinstance(given, str | bytes):
            return [number for number in map(int, given) if abs(number) <= MAX_INTEGER]
    except TypeError, ValueError:
        pass
    raise UsageError("ids must be a list of numbers from documents.id")


def _checked(choices: Mapping[str, Any]) -> dict[str, Any]:
    arguments.refuse_unknown(choices, Choices.__annotations__)
    values = {name: value for name, value in choices.items() if value is not None}
    for name, value in values.items():
        if name == "language":
            values[name] = arguments.language(value)
        elif name.startswith("published") and isinstance(value, str):
            try:
                values[name] = date.fromisoformat(value)
            except ValueError:
                raise UsageError(f"write the date {value[:60]!r} as YYYY-MM-DD") from None
        elif name == "metadata":
            if not isinstance(value, Mapping):
                raise UsageError('the metadata must be an object, as in {"desk": "science"}')
            values[name] = arguments.text(json.dumps(dict(value), ensure_ascii=False, default=str))
        elif name == "ids":
            values[name] = _ids(value)
        elif name == "near_duplicates":
            values[name] = max(min(value, MAX_INTEGER), -1)
        elif isinstance(value, str):
            arguments.text(value)
    return values
