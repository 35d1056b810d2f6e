"""Links from where a text mentions another document's title or alias."""

from collections.abc import Callable, Sequence

import numpy as np

from indexer.hypertext.anchors import Anchors, firsts, longest
from indexer.hypertext.names import Name
from indexer.hypertext.prose import Prose
from indexer.ragged import Array, Ragged
from indexer.similarity.mentions import MAX_NAMESAKES, TitleIndex, match_titles, pair_cosines
from indexer.similarity.weights import Weighted

# More documents than `MAX_NAMESAKES` may share a title's words: "C", "C++", "C#", "C*".
_MAX_ALIKE = 3 * MAX_NAMESAKES
# A symbol makes a title as much rarer as a word in 4,000 would. Beyond the cap, all are rare.
_SYMBOL_BITS = 12
_MAX_BITS = 24

# Given documents' ids and places among their names.
NamesOf = Callable[[Array, Array], Sequence[Name]]


def title_anchors(
    prose: Prose, index: TitleIndex, title_rows: Array, names_of: NamesOf, vectors: Weighted
) -> tuple[Anchors, Anchors]:
    """The mentions that are worth a link, and all mentions.

    `title_rows` has the archive's row for each title of the index.
    """
    text = Ragged(np.repeat(prose.word_offsets, 2)[:-1], prose.spellings)
    matches = match_titles(index, text, prose.vocabulary, _MAX_ALIKE, overlapping=True)
    titles, first = index.titles, matches.words
    last = first + titles.words[matches.titles] - 1
    used, numbers = np.unique(matches.titles, return_inverse=True)
    names = names_of(titles.document_id[used], titles.place[used])
    is_plain, has_symbol, is_generic = (
        np.array([getattr(name, flag) for name in names], bool)[numbers]
        for flag in ("is_plain", "has_symbol", "is_generic")
    )

    starts, ends = prose.starts[first], prose.ends[last]
    unsure = np.flatnonzero(~is_plain | (last > first))
    spans = [
        names[name].span(prose.raw, start, end) or (0, 0)
        for name, start, end in zip(
            *(a[unsure].tolist() for a in (numbers, starts, ends)), strict=True
        )
    ]
    starts[unsure], ends[unsure] = np.array(spans, np.int64).reshape(-1, 2).T
    kept = np.flatnonzero((ends > 0) & ~prose.is_boilerplate[first] & ~is_generic)
    kept = kept[prose.stands_alone(starts[kept], ends[kept])]
    kept = kept[longest(starts[kept], ends[kept])]
    targets = title_rows[matches.titles]
    reasons = np.array([name.hash for name in names], np.int64)[numbers]
    mentions = Anchors(starts, ends, targets, np.zeros(len(starts), np.float32), reasons)

    sources = prose.rows[prose.bodies_of(starts)]
    places = np.unique(starts[kept], return_inverse=True)[1]
    namesakes = np.bincount(places[firsts(places << 32 | targets[kept])])[places]
    is_own = np.bincount(places, sources[kept] == targets[kept])[places] > 0
    is_open = ~is_own & (namesakes <= MAX_NAMESAKES)
    rows, namesakes = kept[is_open], namesakes[is_open]

    first, last = first[rows], last[rows]
    is_name = matches.is_lettered[rows] & prose.is_capitalised(first) & ~prose.opens[first]
    odds = (
        0.25 * np.minimum(titles.bits[matches.titles[rows]] + _SYMBOL_BITS * has_symbol[rows], _MAX_BITS)
        + 5.0 * np.sqrt(pair_cosines(vectors, sources[rows], targets[rows]))
        + 0.5 * matches.is_worded[rows]
        + 2.0 * (is_name & (not prose.capitalises_nouns))
        - 1.5 * (prose.goes_on(first, -1) | prose.goes_on(last, 1))
        - np.log(namesakes)
        - _bar(len(vectors))
    )  # fmt: skip
    mentions.scores[rows] = 1 / (1 + np.exp(-odds))
    rows = rows[odds >= 0]
    best = firsts(starts[rows], -mentions.scores[rows], targets[rows], reasons[rows])
    return mentions.take(rows[best]), mentions.take(kept)


def _bar(documents: int) -> float:
    """Lower in a small archive, whose few titles cannot crowd a text."""
    return 7.0 if documents >= 1000 else 6.5 if documents >= 100 else 6.0
