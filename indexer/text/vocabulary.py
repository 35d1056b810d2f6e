"""Resolve the words of many shards to terms, each distinct spelling once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.hashing import hash_lines, number
from indexer.ragged import Array, Lines, joined, offsets_of
from indexer.text.lexicon import Lexicon, Terms
from indexer.text.words import Words, fold, tidy


@dataclass(frozen=True)
class Vocabulary:
    """The distinct spellings and terms of some shards of one language."""

    spellings: Lines
    forms: Lines  # per spelling
    is_unlisted: Array  # per spelling: the lexicon lacks its form
    spelling_terms: Array  # per spelling: a position in `terms`
    terms: Terms
    shards: Sequence[Words]
    shard_spellings: list[Array]  # per shard: its own spelling numbers as positions in `spellings`

    @cached_property
    def word_hashes(self) -> tuple[Array, Array, Array]:
        """Per spelling: its term's id, its form's hash, and its own."""
        terms = self.terms.ids[self.spelling_terms]
        return terms, hash_lines(self.forms), hash_lines(self.spellings)

    def running_text(self, shard: int) -> Array:
        """A shard's words as positions in `spellings`."""
        return self.shard_spellings[shard][self.shards[shard].numbers]

    def occurrences(self, factors: Sequence[int]) -> Array:
        """Per spelling: its count in each shard times that shard's factor, summed."""
        pairs = zip(self.shards, factors, strict=True)
        counts = joined([words.counts * factor for words, factor in pairs], np.float64)
        return np.bincount(np.concatenate(self.shard_spellings), counts).astype(np.int64)


def resolve(shards: Sequence[Words], lexicon: Lexicon) -> Vocabulary:
    as_written, written_numbers = _distinct(Lines.join([shard.spellings for shard in shards]))
    spellings, tidy_numbers = _distinct(tidy(as_written))
    forms = fold(spellings, lexicon.language)
    terms, is_unlisted = lexicon.look_up(forms)
    spelling_terms, firsts = number(terms.ids)
    borders = offsets_of([len(shard.spellings) for shard in shards])[1:-1]
    shard_spellings = np.split(tidy_numbers[written_numbers], borders)
    return Vocabulary(
        spellings, forms, is_unlisted, spelling_terms, terms.take(firsts), shards, shard_spellings
    )


def _distinct(lines: Lines) -> tuple[Lines, Array]:
    numbers, firsts = number(hash_lines(lines))
    return lines if len(firsts) == len(lines) else lines.take(firsts), numbers
