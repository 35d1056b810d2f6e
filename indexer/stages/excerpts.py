"""Labels from stored texts, read through the public views."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from indexer.clustering.labels import EXCERPT_CHARACTERS, Excerpt, Label, label_groups
from indexer.ragged import Array
from indexer.text.lexicon import Lexicon

_EXCERPTS = f"""SELECT id, title, substr(body, 1, {EXCERPT_CHARACTERS}), language
                FROM indexer.documents WHERE id = ANY(%s::integer[])"""


def read_excerpts(fetch: Callable[..., Sequence[Any]], ids: list[int]) -> list[Excerpt]:
    """`fetch` takes a query and its parameters. A document that is gone reads as empty."""
    found = {row[0]: Excerpt(*row[1:]) for row in fetch(_EXCERPTS, ids)}
    return [found.get(number, Excerpt("", "", "")) for number in ids]


def read_boilerplate(fetch: Callable[..., Sequence[Any]]) -> list[str]:
    return [passage for (passage,) in fetch("SELECT passage FROM indexer.boilerplate")]


def label_stored(
    fetch: Callable[..., Sequence[Any]],
    groups: Sequence[Sequence[int] | Array],
    families: Sequence[int] | Array,
    lexicon_of: Callable[[str], Lexicon],
    stop_terms: Sequence[str],
    **options: Any,
) -> list[Label]:
    """`label_groups` for ids of documents, with the index's boilerplate passed over."""
    if not len(groups):
        return []
    return label_groups(
        groups,
        families,
        partial(read_excerpts, fetch),
        cache(lexicon_of),
        stop_terms,
        read_boilerplate(fetch),
        **options,
    )
