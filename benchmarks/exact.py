"""What the bounded search and the ceiling miss, by comparing a sample with every document."""

import numpy as np
from scipy import sparse

import indexer
from indexer.hashing import number
from indexer.ragged import Array, Ragged, offsets_of
from indexer.settings import Settings
from indexer.similarity.descriptors import descriptors_of, productive_terms
from indexer.similarity.mentions import raised
from indexer.similarity.vectors import Vectors
from indexer.similarity.weights import weigh_afresh
from indexer.store.binary import unpacked

PLACES = 10
_AT_ONCE = 50

_VECTORS = """
    SELECT id, terms, counts, marks,
           octet_length(body) - octet_length(replace(body, ' ', '')) + 1 AS words,
           coalesce(scores, '{}') AS scores,
           coalesce(target_ids, '{}') AS targets, coalesce(strengths, '{}') AS strengths
    FROM indexer_private.vectors JOIN indexer.documents ON id = document_id
    LEFT JOIN indexer_private.neighbours USING (document_id)
    LEFT JOIN indexer_private.mentions USING (document_id) ORDER BY id
"""


class Exact:
    """Of a freshly built index with the default settings. Samples are positions in `words`."""

    def __init__(self, index: indexer.Index) -> None:
        rows = index.sql(_VECTORS)
        ids, self.words = (np.array([row[name] for row in rows]) for name in ("id", "words"))
        terms, counts, marks = (
            unpacked([row.pop(name) for row in rows], layout)
            for name, layout in (("terms", ">i8"), ("counts", "u1"), ("marks", "u1"))
        )
        numbers, firsts = number(terms.values.astype(np.int64))
        self.terms = len(firsts)
        self._vectors = vectors = Vectors(terms.offsets, numbers, counts.values, marks.values)
        self._stored = [row["scores"][:PLACES] for row in rows]
        own = weigh_afresh(vectors, self.terms)
        self._weights = _matrix(Ragged(own.offsets, own.terms), own.weights, self.terms)
        targets = Ragged(
            offsets_of([len(row["targets"]) for row in rows]),
            np.searchsorted(ids, [target for row in rows for target in row["targets"]]),
        )
        strengths = np.array([strength for row in rows for strength in row["strengths"]])
        mentions = _matrix(targets, strengths, len(rows))
        self._mentions = mentions.maximum(mentions.T).tocsr()

    def recall(self, sample: Array) -> float:
        """The share of the exact top ten that is stored. A tie counts as found."""
        found = wanted = 0
        by_term = self._weights.T.tocsr()
        for rows in np.array_split(sample, len(sample) // _AT_ONCE + 1):
            cosines = _without_own(self._weights[rows] @ by_term, rows)
            scores = raised(cosines, self._mentions[rows].toarray() * (cosines > 0))
            best = -np.sort(-scores)[:, :PLACES]
            wanted += int(np.count_nonzero(best))
            for row, exact in zip(rows, best, strict=True):
                found += sum(score >= exact[-1] - 1e-5 for score in self._stored[row])
        return found / wanted

    def lost_to_ceiling(self, sample: Array) -> float:
        """Of the pairs with enough shared descriptors, the share without a productive one."""
        settings, own = Settings(), descriptors_of(self._vectors)
        productive = productive_terms(own, self.terms, settings.ceiling)
        held = Ragged(own.offsets, own.terms)
        every = _matrix(held, np.ones(len(own.terms), np.int32), self.terms)
        proposing = _matrix(held, productive[own.terms].astype(np.int32), self.terms)
        by_term, lost, pairs = every.T.tocsr(), 0, 0
        for rows in np.array_split(sample, len(sample) // _AT_ONCE + 1):
            is_pair = _without_own(every[rows] @ by_term, rows) >= settings.min_sim2
            lost += (is_pair & (_without_own(proposing[rows] @ by_term, rows) == 0)).sum()
            pairs += int(is_pair.sum())
        return lost / max(pairs, 1)


def _without_own(product: sparse.csr_array, rows: Array) -> Array:
    dense = product.toarray()
    dense[np.arange(len(rows)), rows] = 0
    return dense


def _matrix(columns: Ragged, values: Array, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, columns.values, columns.offsets), (len(columns), width))
