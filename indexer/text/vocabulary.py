"""Resolve the words of many shards to terms, each distinct spelling once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.hashing import Numbering, hash_lines, number
from indexer.ragged import Array, Lines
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
        return self.shard_spellings[shard].take(self.shards[shard].numbers)

    def occurrences(self, factors: Sequence[int]) -> Array:
        """Per spelling: its count in each shard times that shard's factor, summed."""
        totals = np.zeros(len(self.spellings), np.int64)
        for shard in np.flatnonzero(factors).tolist():
            counts = self.shards[shard].counts * np.int64(factors[shard])
            np.add.at(totals, self.shard_spellings[shard], counts)
        return totals


def resolve(shards: Sequence[Words], lexicon: Lexicon) -> Vocabulary:
    """Looks at one shard at a time."""
    met, news, shard_spellings = Numbering(), [], []
    for shard in shards:
        numbers, firsts = met.add(hash_lines(shard.spellings))
        news.append(shard.spellings.take(firsts))
        shard_spellings.append(numbers)
    spellings = Lines.join(news)
    tidied = tidy(spellings)
    if not np.array_equal(tidied.values, spellings.values):
        merged, firsts = number(hash_lines(tidied))
        spellings = tidied.take(firsts)
        shard_spellings = [merged[numbers] for numbers in shard_spellings]
    forms = fold(spellings, lexicon.language)
    terms, is_unlisted = lexicon.look_up(forms)
    spelling_terms, firsts = number(terms.ids)
    return Vocabulary(
        spellings, forms, is_unlisted, spelling_terms, terms.take(firsts), shards, shard_spellings
    )
