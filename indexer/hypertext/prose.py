"""Bodies as bytes, with the place and the spelling of each word."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from indexer.languages import CAPITALISE_NOUNS
from indexer.ragged import Array, offsets_of, owners
from indexer.text.vocabulary import Vocabulary
from indexer.text.words import LAST_DIGIT, find_words

# The rest of a web address, and of a mail address, by a sign that is quick to look for.
_ADDRESSES = {b"/": re.compile(rb"://\S+"), b"@": re.compile(rb"@\w\S*")}
_CAPITALS = np.array([chr(code).isupper() for code in range(0x800)])


class Prose:
    """Some bodies of one language, joined by line feeds, with their words numbered through."""

    def __init__(
        self,
        rows: Array,
        bodies: Sequence[bytes],
        spellings: Array,
        is_boilerplate: Array,
        vocabulary: Vocabulary,
        language: str,
    ) -> None:
        """`rows` are the bodies' in the archive. The other two arrays have a value per word."""
        self.rows, self.spellings, self.is_boilerplate = rows, spellings, is_boilerplate
        self.vocabulary, self.capitalises_nouns = vocabulary, language in CAPITALISE_NOUNS
        self.data, self.starts, self.ends, openers = find_words(bodies)
        self.raw = self.data.tobytes()
        self.byte_offsets = offsets_of([len(body) + 1 for body in bodies])
        self.word_offsets = np.searchsorted(self.starts, self.byte_offsets)
        self.bodies_by_word = owners(self.word_offsets)
        self.opens = np.zeros(len(spellings) + 1, bool)  # A sentence or a line.
        self.opens[openers] = True

    def bodies_of(self, positions: Array) -> Array:
        return np.searchsorted(self.byte_offsets, positions, "right") - 1

    def is_at(self, positions: Array, characters: bytes) -> Array:
        """Whether each byte is one of these. Before the first stands a space."""
        table = np.zeros(256, bool)
        table[list(characters)] = True
        return np.asarray(table[self.data[positions]])

    def is_number(self, words: Array) -> Array:
        return np.asarray(self.data[self.starts[words]] <= LAST_DIGIT)

    def is_capitalised(self, words: Array) -> Array:
        lead, second = (self.data[self.starts[words] + step].astype(np.int32) for step in (0, 1))
        codes = np.where(lead < 0x80, lead, (lead & 0x1F) << 6 | second & 0x3F)
        return np.asarray(_CAPITALS[codes] & (lead < 0xE0))

    def goes_on(self, words: Array, step: int) -> Array:
        """Whether a compound or a name goes on to the word before (-1) or after (1) each."""
        others = (words + step).clip(0, max(len(self.spellings) - 1, 0))
        left, right = np.minimum(words, others), np.maximum(words, others)
        gaps = self.ends[left]
        is_name = self.is_capitalised(left) & self.is_capitalised(right) & self.is_at(gaps, b" ")
        if step < 0:  # Any word has a capital at the start of a sentence.
            is_name &= ~self.opens[left]
        return np.asarray((gaps + 1 == self.starts[right]) & (is_name | self.is_at(gaps, b"-")))

    def stands_alone(self, starts: Array, ends: Array) -> Array:
        """False for the "C" of "C++", and for a part of an address."""
        alone = ~self.is_at(ends, b"+#@") & ~(self.is_at(ends, b":") & self.is_at(ends + 1, b"/"))
        for borders in self._addresses:
            alone &= np.searchsorted(borders, starts, "right") % 2 == 0
        return np.asarray(alone)

    def characters(self, positions: Array) -> Array:
        """Bytes of `data` as characters from the start of their bodies."""
        starts = self.byte_offsets[self.bodies_of(positions)]
        skipped = np.diff(np.searchsorted(self._continuations, [starts, positions]), axis=0)[0]
        return np.asarray(positions - starts - skipped, np.int32)

    @cached_property
    def _addresses(self) -> list[list[int]]:
        return [
            [border for found in pattern.finditer(self.raw) for border in found.span()]
            for sign, pattern in _ADDRESSES.items()
            if sign in self.raw
        ]

    @cached_property
    def _continuations(self) -> Array:
        return np.flatnonzero(self.data.view(np.int8) < -0x40)
