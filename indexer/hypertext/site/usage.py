"""Which words a shard's documents use, for the search and for showing shared words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.ragged import Array, owners
from indexer.text.lexicon import Lexicon
from indexer.text.vocabulary import Vocabulary, resolve
from indexer.text.words import split


@dataclass(frozen=True)
class Usage:
    """An entry for each spelling in each document, in order of the documents."""

    vocabulary: Vocabulary
    documents: Array
    spellings: Array
    counts: Array
    first_parts: Array  # Per entry, the first part of the document that has it.
    lengths: Array  # Words, by document and part.


TITLE, ALIASES, BODY = PARTS = range(3)


def usage_of(documents: Sequence[tuple[str, str, str]], lexicon: Lexicon) -> Usage:
    words = split([part.encode() for parts in documents for part in parts])
    vocabulary = resolve([words], lexicon)
    size = len(vocabulary.spellings)
    rows, parts = np.divmod(owners(words.offsets), len(PARTS))
    uses = np.sort((rows.astype(np.int64) * size + vocabulary.running_text(0)) << 2 | parts)
    firsts = np.flatnonzero(np.diff(uses >> 2, prepend=-1))
    counts, lengths = np.diff(firsts, append=len(uses)), np.diff(words.offsets)
    rows, spellings = np.divmod(uses[firsts] >> 2, size)
    by_part = lengths.reshape(-1, len(PARTS))
    return Usage(vocabulary, rows, spellings, counts, uses[firsts] & 3, by_part)
