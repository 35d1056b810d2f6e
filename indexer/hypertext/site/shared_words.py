"""The words that say most about why two documents are related."""

from typing import NamedTuple

import numpy as np

from indexer.hashing import find
from indexer.hypertext.site.usage import Usage
from indexer.kernel import kernel
from indexer.ragged import Array
from indexer.similarity.weights import Weighted

_SHOWN, _CANDIDATES = 5, 8
_COMMON = 4e-4  # A term with a higher share of text at large tells a reader nothing.


class Terms(NamedTuple):
    vectors: Weighted
    term_ids: Array
    rows: Array  # Of the vectors, by document id. A document without one has an empty row.


def between(
    terms: Terms, usage: Usage, places: Array, sources: Array, targets: Array
) -> list[list[str]]:
    """For each pair of ids, what adds most to its cosine. `places` are the sources' in `usage`."""
    vectors, best = terms.vectors, np.full((len(sources), _CANDIDATES), -1, np.int64)
    own, parts = np.zeros(vectors.term_count, np.float32), np.zeros(best.shape, np.float32)
    rows = vectors.offsets, vectors.terms, vectors.weights
    _heaviest(rows, terms.rows[sources], terms.rows[targets], own, parts, best)
    is_found = best >= 0
    holders = places[np.nonzero(is_found)[0]]
    best[is_found] = _spelled(usage, holders, terms.term_ids[best[is_found]])
    used, positions = np.unique(best, return_inverse=True)
    words = [""] * bool((used < 0).any()) + usage.vocabulary.spellings.take(
        used[used >= 0]
    ).tolist()
    chosen = np.array(words, object)[positions.reshape(best.shape)].tolist()
    return [[word for word in row if len(word) > 1][:_SHOWN] for row in chosen]


def _spelled(usage: Usage, documents: Array, term_ids: Array) -> Array:
    """How each document most often writes a term: a position in the spellings, or -1 if common.

    A word from the page's own text shows nothing of another document, and none can change it.
    """
    vocabulary, spellings = usage.vocabulary, usage.vocabulary.spellings
    terms, count = find(term_ids, vocabulary.terms.ids), len(vocabulary.terms.ids)
    terms[np.append(vocabulary.terms.probabilities, 0)[terms] > _COMMON] = -1
    wanted, places = np.unique(
        np.where(terms < 0, -1, documents * count + terms), return_inverse=True
    )
    pairs = find(usage.documents * count + vocabulary.spelling_terms[usage.spellings], wanted)
    used, pairs, counts = (one[pairs >= 0] for one in (usage.spellings, pairs, usage.counts))
    # Of equals, one that no sentence has capitalised, and then the shortest.
    ties = (
        vocabulary.word_hashes[2],
        -np.diff(spellings.offsets),
        spellings.values[spellings.offsets[:-1]],
    )
    order = np.lexsort((*(tie[used] for tie in ties), counts, pairs))
    order = order[np.diff(pairs[order], append=-1) != 0]
    best = np.full(len(wanted), -1)
    best[pairs[order]] = used[order]
    return best[places]


@kernel
def _heaviest(
    rows: tuple[Array, Array, Array],
    sources: Array,
    targets: Array,
    own: Array,
    parts: Array,
    best: Array,
) -> None:
    """`own` holds the current source's weights by term. Of equal parts the earlier term wins."""
    offsets, terms, weights = rows
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        if pair == 0 or source != sources[pair - 1]:
            for entry in range(offsets[source], offsets[source + 1]):
                own[terms[entry]] = weights[entry]
        for entry in range(offsets[target], offsets[target + 1]):
            part, place = own[terms[entry]] * weights[entry], best.shape[1] - 1
            if part > parts[pair, place]:
                while place and part > parts[pair, place - 1]:
                    parts[pair, place] = parts[pair, place - 1]
                    best[pair, place] = best[pair, place - 1]
                    place -= 1
                parts[pair, place], best[pair, place] = part, terms[entry]
        if pair == len(sources) - 1 or source != sources[pair + 1]:
            for entry in range(offsets[source], offsets[source + 1]):
                own[terms[entry]] = 0
