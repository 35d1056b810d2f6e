"""The stored texts that labels are made from."""

from collections.abc import Callable, Sequence
from typing import Any

from indexer.clustering.labels import EXCERPT_CHARACTERS, Excerpt

_EXCERPTS = f"""SELECT id, title, substr(body, 1, {EXCERPT_CHARACTERS}), language
                FROM indexer.documents WHERE id = ANY(%s::integer[])"""


def read_excerpts(fetch: Callable[..., Sequence[Any]], ids: list[int]) -> list[Excerpt]:
    """`fetch` takes a query and its parameters. A document that is gone reads as empty."""
    found = {row[0]: Excerpt(*row[1:]) for row in fetch(_EXCERPTS, ids)}
    return [found.get(number, Excerpt("", "", "")) for number in ids]
