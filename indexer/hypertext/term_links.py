"""Links from a rare term to the related document that treats it most fully."""

from dataclasses import dataclass

import numpy as np

from indexer.hashing import find
from indexer.hypertext.anchors import Anchors, firsts, longest
from indexer.hypertext.prose import Prose
from indexer.ragged import Array, gather, owners
from indexer.similarity.mentions import Mentions
from indexer.similarity.neighbours import Neighbours
from indexer.similarity.vectors import CLASS_MASK, IN_TEMPLATE, Vectors

# The target is among this many neighbours, and scores this much.
PLACES = 10
MIN_SCORE = 0.15
# It has the term this often, and the term has this relevance class there.
MIN_COUNT = 3
MIN_CLASS = 10
# It brings the term up early: within this share of its terms, or among the first few.
EARLY = 1 / 3
_OPENING_TERMS = 20
# The lexicon's highest probability for a term, and for one that may be written without a capital.
RARE = 2**-17
VERY_RARE = 2**-20
# Title links are scarce where no more than this share of a document's neighbours is mentioned.
SCARCE = 0.2
_SURE_MENTION = 0.5
_MAX_WORDS = 4


@dataclass(frozen=True)
class Proposals:
    """Parallel arrays: rows of the archive, the pair's score, and the id of a term they share."""

    sources: Array
    targets: Array
    scores: Array
    terms: Array
    fullness: Array


def where_titles_are_scarce(lists: Neighbours, mentions: Mentions) -> Array:
    """Per row. Going by the neighbours, it tells the letters of an archive from its glossary."""
    is_mentioned = np.zeros(len(lists.rows) + 1, bool)
    is_mentioned[mentions.targets[mentions.strengths >= _SURE_MENTION]] = True
    return np.asarray(
        is_mentioned[lists.rows].sum(axis=1) <= SCARCE * (lists.rows >= 0).sum(axis=1)
    )


def homes_of(vectors: Vectors, term_count: int) -> tuple[Array, Array]:
    """Per term the row that treats it most fully, or -1, and how fully.

    That is the squared count over the root of the vector's length. Ties go by key.
    """
    entries = np.flatnonzero(vectors.counts >= MIN_COUNT)
    marks = vectors.marks[entries]
    entries = entries[(marks & CLASS_MASK >= MIN_CLASS) & (marks & IN_TEMPLATE == 0)]
    rows = np.searchsorted(vectors.offsets, entries, "right") - 1
    lengths = np.diff(vectors.offsets)[rows]
    is_early = entries - vectors.offsets[rows] < np.maximum(EARLY * lengths, _OPENING_TERMS)
    entries, rows, lengths = entries[is_early], rows[is_early], lengths[is_early]
    fullness = vectors.counts[entries] ** 2.0 / np.sqrt(lengths)
    terms = vectors.terms[entries]
    homes, fullest = np.full(term_count, -1, np.int32), np.zeros(term_count)
    np.maximum.at(fullest, terms, fullness)
    best = np.flatnonzero(fullness == fullest[terms])
    best = best[firsts(terms[best])]
    homes[terms[best]] = rows[best]
    return homes, fullest


def propose(
    sources: Array, vectors: Vectors, term_ids: Array, homes: tuple[Array, Array], lists: Neighbours
) -> Proposals:
    """The terms of these rows whose home is a strong neighbour."""
    offsets, terms = gather(vectors.terms, vectors.offsets[sources], vectors.offsets[sources + 1])
    housed = np.flatnonzero(homes[0][terms] >= 0)
    rows, terms = sources[owners(offsets)[housed]], terms[housed]
    targets = homes[0][terms]
    entries, places = np.nonzero(lists.rows[rows, :PLACES] == targets[:, None])
    scores = lists.scores[rows[entries], places]
    entries, scores = entries[scores >= MIN_SCORE], scores[scores >= MIN_SCORE]
    terms = terms[entries]
    return Proposals(rows[entries], targets[entries], scores, term_ids[terms], homes[1][terms])


def term_anchors(prose: Prose, proposals: Proposals, vectors: Vectors, term_ids: Array) -> Anchors:
    """Where the proposed terms stand, fullest first, each with the rest of its name or compound."""
    vocabulary = prose.vocabulary
    terms = vocabulary.spelling_terms[prose.spellings]
    probabilities = vocabulary.terms.probabilities
    words = np.flatnonzero((probabilities[terms] <= RARE) & ~prose.is_boilerplate)
    sources = prose.rows[prose.bodies_by_word[words]]
    which = find(vocabulary.terms.ids[terms[words]] + sources, proposals.terms + proposals.sources)
    words, which = words[which >= 0], which[which >= 0]

    is_very_rare = (probabilities[terms[words]] <= VERY_RARE) & (not prose.capitalises_nouns)
    is_good = prose.is_capitalised(words) | is_very_rare
    is_good &= prose.ends[words] - prose.starts[words] > 2
    is_good &= ~prose.is_number(words)
    first, last = words.copy(), words.copy()
    # The capitalised word beside a German genitive is seldom part of a name: "Neros Vorliebe".
    may_be_genitive = prose.is_at(prose.ends[words] - 1, b"s") & prose.capitalises_nouns
    for edge, step, gaps in (first, -1, prose.starts[words] - 1), (last, 1, prose.ends[words]):
        growing = np.flatnonzero(is_good & ~(may_be_genitive & prose.is_at(gaps, b" ")))
        while len(growing := growing[prose.goes_on(edge[growing], step)]):
            edge[growing] += step
            wanted = vocabulary.terms.ids[terms[edge[growing]]]
            is_shared = _holds(vectors, term_ids, proposals.targets[which[growing]], wanted)
            is_good[growing] = is_shared & (last[growing] - first[growing] < _MAX_WORDS)
            growing = growing[is_good[growing]]

    starts, ends = prose.starts[first], prose.ends[last]
    rows = np.flatnonzero(is_good & prose.stands_alone(starts, ends))
    rows = rows[np.lexsort((starts[rows], -proposals.fullness[which[rows]]))]
    leads = (
        values[which[rows]] for values in (proposals.targets, proposals.scores, proposals.terms)
    )
    return Anchors(starts[rows], ends[rows], *leads)


def fullest(anchors: Anchors, taken: Anchors, prose: Prose) -> Anchors:
    """Of `term_anchors` the first for each target that a body lacks so far, none overlapping."""
    pairs, linked = (prose.bodies_of(one.starts) << 32 | one.targets for one in (anchors, taken))
    rows = firsts(pairs)
    anchors = anchors.take(rows[~np.isin(pairs[rows], linked)])
    return anchors.take(longest(anchors.starts, anchors.ends)).surest()


def _holds(vectors: Vectors, term_ids: Array, rows: Array, wanted: Array) -> Array:
    """Whether each row's vector has its wanted term."""
    offsets, terms = gather(vectors.terms, vectors.offsets[rows], vectors.offsets[rows + 1])
    owner = owners(offsets)
    return np.bincount(owner[term_ids[terms] == wanted[owner]], minlength=len(rows)) > 0
