"""How many pairs the postings propose (Quasthoff and Wolff, §6)."""

import numpy as np

from indexer.kernel import kernel
from indexer.ragged import Array


def count_candidates(documents: Array, terms: Array) -> int:
    """The pairs that share a term, each once. Both arrays number from 0, an entry a posting."""
    by_term = np.sort(terms.astype(np.int64) << 32 | documents)
    holders, ends = by_term.astype(np.uint32), np.cumsum(np.bincount(terms))[by_term >> 32]
    by_document = np.sort(by_term << 32 | np.arange(len(by_term))).astype(np.uint32)
    return _count(by_document, holders, ends, np.full(documents.max(initial=0) + 1, -1, np.int32))


@kernel
def _count(postings: Array, holders: Array, ends: Array, last_met: Array) -> int:
    """Each posting meets the later ones of its term, which last until its entry in `ends`."""
    count = 0
    for posting in postings:
        document = holders[posting]
        for other in holders[posting + 1 : ends[posting]]:
            count += last_met[other] != document
            last_met[other] = document
    return count
