"""The approximation of STC that needs no word order (Potthast, §4.2)."""

import numpy as np

from indexer.clustering.stc import BaseClusters
from indexer.ragged import Array, Ragged, keep_values, offsets_of
from indexer.similarity.tally import tally
from indexer.text.prose import Prose


def word_clusters(prose: Prose) -> BaseClusters:
    """One base cluster for each term that two or more documents hold."""
    counted = tally(prose.terms.offsets, prose.terms.values)
    documents, occurrences = np.bincount(counted.numbers), np.bincount(prose.terms.values)
    terms = np.flatnonzero(documents > 1)

    def held(rows: Array) -> Ragged:
        places = np.full(len(documents), -1, np.int32)
        places[terms[rows]] = np.arange(len(rows))
        offsets, kept = keep_values(counted.offsets, places[counted.numbers] >= 0)
        return Ragged(offsets, places[counted.numbers[kept]])

    def spans(rows: Array, places: Array) -> tuple[Array, Array]:
        by_term = np.argsort(prose.terms.values, kind="stable")
        positions = prose.positions[by_term[offsets_of(occurrences)[terms[rows]] + places]]
        return positions, positions

    ones, starts = np.ones(len(terms), np.int32), np.arange(len(terms))
    return BaseClusters(documents[terms], occurrences[terms], ones, terms, starts, held, spans)
