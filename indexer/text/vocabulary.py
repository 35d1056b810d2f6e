"""Resolve the words of many shards to terms, each distinct spelling once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.hashing import hash_lines, number
from indexer.ragged import Array, Lines, offsets_of
from indexer.text.lexicon import Lexicon
from indexer.text.words import Words, fold, tidy


@dataclass(frozen=True)
class Vocabulary:
    """The distinct spellings and terms of some shards of one language."""

    spellings: Lines
    spelling_terms: Array  # per spelling: a position in `term_ids`
    term_ids: Array
    probabilities: Array  # per term; 0 if the lexicon does not know it
    shard_spellings: list[Array]  # per shard: its own spelling numbers as positions in `spellings`


def resolve(shards: Sequence[Words], lexicon: Lexicon) -> Vocabulary:
    as_written, written_numbers = _distinct(Lines.join([shard.spellings for shard in shards]))
    spellings, tidy_numbers = _distinct(tidy(as_written))
    ids = lexicon.terms_of(fold(spellings))
    spelling_terms, firsts = number(ids)
    term_ids = ids[firsts]
    borders = offsets_of([len(shard.spellings) for shard in shards])[1:-1]
    return Vocabulary(
        spellings,
        spelling_terms,
        term_ids,
        lexicon.probabilities_of(term_ids),
        np.split(tidy_numbers[written_numbers], borders),
    )


def _distinct(lines: Lines) -> tuple[Lines, Array]:
    numbers, firsts = number(hash_lines(lines))
    return lines if len(firsts) == len(lines) else lines.take(firsts), numbers
