"""Documents as points in a few dimensions, in which a broad subject is one cloud.

Neighbours share rare words and say little about what two stories on sport have in common. The
leading singular vectors of the commoner words do.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from indexer.clustering.sampling import spread
from indexer.ragged import Array, keep_values, offsets_of, row_sums
from indexer.similarity.neighbours import Neighbours
from indexer.similarity.weights import Weighted

DIMENSIONS = 64
_DOCUMENTS_PER_DIMENSION = 4
# The axes are learnt from a sample of at most so many documents and terms in them.
SAMPLE = 5000
_SAMPLE_ENTRIES = 4_000_000
_SHARD_ENTRIES = 4_000_000
_SPARE_DIMENSIONS = 8
_POWER_ROUNDS = 3
# The ranking's weights are made flatter and tilted towards common terms.
_FLATTENING = 0.75
_TILT = 0.1
_WHITENING = 0.6  # At 1 all axes would count the same.
# A document with this many well-attested terms trusts its own point as much as its neighbours'.
_RELIABLE_TERMS = 140
_ATTESTED = 20  # Documents of the sample, or fewer in a small one.
_MAX_DOUBT = 0.95
_SMOOTHING_ROUNDS = 3


def embed(vectors: Weighted, lists: Neighbours, chance: np.random.Generator) -> Array:
    """A row per document, of length 1, or 0 where it has nothing in common with the sample."""
    lengths = np.diff(vectors.offsets)
    linked = np.flatnonzero(lists.rows[:, 0] >= 0)
    size = min(SAMPLE, int(_SAMPLE_ENTRIES / lengths[linked].mean()) + 2)
    sample = vectors.take(spread(linked, size))
    frequencies = np.bincount(sample.terms, minlength=vectors.term_count)
    is_kept = frequencies >= (3 if len(sample) > 300 else 2)
    columns = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)
    tilts = (frequencies[is_kept] ** _TILT).astype(np.float32)
    axes, strengths = _axes(_matrix(sample, columns, tilts), chance)

    is_attested = frequencies >= min(_ATTESTED, len(sample) / 50)
    points, evidence = np.empty((len(vectors), len(strengths)), np.float32), np.empty(len(vectors))
    shards = np.flatnonzero(np.diff(vectors.offsets[:-1] // _SHARD_ENTRIES)) + 1
    for rows in np.split(np.arange(len(vectors)), shards):
        shard = vectors.take(rows)
        points[rows] = _unit(_matrix(shard, columns, tilts) @ axes)
        evidence[rows] = row_sums(shard.offsets, is_attested[shard.terms])
    is_placed = points.any(axis=1)
    points -= points.sum(axis=0) / max(int(is_placed.sum()), 1)
    # The last axes are the least certain, so they fade out and none decides by just making it in.
    points *= (
        strengths**-_WHITENING * np.linspace(2, 0, DIMENSIONS + 1).clip(max=1)[: len(strengths)]
    )
    points[~is_placed] = 0
    return _smoothed(_unit(points), lists, evidence)


def _matrix(vectors: Weighted, columns: Array, tilts: Array) -> Any:
    terms = columns[vectors.terms]
    offsets, kept = keep_values(vectors.offsets, terms >= 0)
    weights = vectors.weights[kept] ** np.float32(_FLATTENING) * tilts[terms[kept]]
    norms = np.sqrt(row_sums(offsets, weights**2)).astype(np.float32)
    weights /= np.repeat(norms, np.diff(offsets))
    return csr_array((weights, terms[kept], offsets.astype(np.int32)), (len(vectors), len(tilts)))


def _axes(matrix: Any, chance: np.random.Generator) -> tuple[Array, Array]:
    """A randomised singular value decomposition: a column of term weights per axis, its value.

    All dense algebra is on the documents' side, so the numbering of terms has no effect.
    """
    count = min(DIMENSIONS, 2 + matrix.shape[0] // _DOCUMENTS_PER_DIMENSION)
    image = chance.standard_normal((matrix.shape[0], count + _SPARE_DIMENSIONS), np.float32)
    for _ in range(_POWER_ROUNDS + 1):
        basis = np.linalg.qr(image)[0]
        loadings = matrix.T @ basis
        image = matrix @ loadings
    squares, rotation = np.linalg.eigh(basis.T @ image)
    best = np.flatnonzero(squares > 1e-4)[::-1][:count]
    strengths = np.sqrt(squares[best])
    return matrix.T @ (basis @ rotation[:, best] / strengths), strengths


def _smoothed(own: Array, lists: Neighbours, evidence: Array) -> Array:
    """A short text's point is noisy, so it is drawn towards its neighbours'."""
    graph = _graph(lists)
    graph = graph + graph.T
    doubt = np.minimum(1 / (1 + (evidence / _RELIABLE_TERMS) ** 3), _MAX_DOUBT)
    graph.data *= np.repeat(doubt / graph.sum(axis=1).clip(1e-9), np.diff(graph.indptr))
    points, anchors = own, own * (1 - doubt[:, None]).astype(np.float32)
    for _ in range(_SMOOTHING_ROUNDS):
        points = graph @ points
        points += anchors
        _unit(points)
    return points


def _graph(lists: Neighbours) -> Any:
    is_listed = lists.rows >= 0
    offsets = offsets_of(is_listed.sum(axis=1)).astype(np.int32)
    return csr_array(
        (lists.scores[is_listed], lists.rows[is_listed], offsets), (len(is_listed),) * 2
    )


def _unit(points: Array) -> Array:
    points /= np.sqrt(np.einsum("ij,ij->i", points, points)).clip(1e-12)[:, None]
    return points
