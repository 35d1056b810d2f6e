"""Links from where a text mentions another document's title or alias."""

from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from indexer.hashing import hash_spans, number
from indexer.hypertext.anchors import Anchors, firsts, longest
from indexer.hypertext.names import Name
from indexer.hypertext.prose import Prose
from indexer.ragged import Array, Ragged
from indexer.similarity.mentions import pair_cosines
from indexer.similarity.titles import MAX_NAMESAKES, Matches, Titles, index_titles, match_titles
from indexer.similarity.weights import Weighted

# More documents than `MAX_NAMESAKES` may share a title's words: "C", "C++", "C#", "C*".
_MAX_ALIKE = 3 * MAX_NAMESAKES
# A symbol makes a title as much rarer as a word in 4,000 would. Beyond the cap, all are rare.
_SYMBOL_BITS = 12
_MAX_BITS = 24

_FLAGS = np.dtype(
    [(flag, bool) for flag in ("is_generic", "is_label", "has_symbol", "has_edges")]
    + [("hash", np.int64)]
)


class TitleLinker:
    """A title's punctuation is looked up when its words are first met."""

    def __init__(
        self,
        titles: Titles,
        rows_of: Callable[[Array], Array],
        names_of: Callable[[Array], Sequence[Sequence[str]]],
        vectors: Weighted,
        neighbours: Array,
    ) -> None:
        """Given documents' ids, the functions return their rows in `vectors`, and their names."""
        self._index = index_titles(titles, _MAX_ALIKE)
        self._titles, self._names_of, self._vectors = self._index.titles, names_of, vectors
        self._targets, self._neighbours = rows_of(self._titles.document_id), neighbours
        self._names: dict[int, Name] = {}
        self._flags = np.zeros(len(titles.hash), _FLAGS)

    def anchors(self, prose: Prose) -> Anchors:
        """The mentions that are worth a link, none overlapping, in text order."""
        text = Ragged(np.repeat(prose.word_offsets, 2)[:-1], prose.spellings)
        found = match_titles(self._index, text, prose.vocabulary, overlapping=True)
        sources = prose.rows[prose.bodies_by_word[found.words]]
        targets = self._targets[found.titles]
        is_kept = ~prose.is_boilerplate[found.words]
        # Most texts that cite an "Article 6" mean another one.
        words = self._titles.words[found.titles]
        cited = np.flatnonzero((words <= 2) & prose.is_number(found.words + words - 1))
        is_kept[cited] &= (self._neighbours[sources[cited]] == targets[cited, None]).any(axis=1)
        found, sources, targets = found.take(is_kept), sources[is_kept], targets[is_kept]

        self._look_up(found.titles)
        starts, ends = self._spans(prose, found)
        kept = np.flatnonzero(starts < ends)
        kept = kept[prose.stands_alone(starts[kept], ends[kept])]
        kept = kept[longest(starts[kept], ends[kept])]

        places = number(starts[kept])[0].astype(np.int64)
        namesakes = np.bincount(places[firsts(places << 32 | targets[kept])])[places]
        is_own = np.bincount(places, sources[kept] == targets[kept])[places] > 0
        is_generic = self._flags["is_generic"][found.titles[kept]]
        is_open = ~is_own & ~is_generic & (namesakes <= MAX_NAMESAKES)
        kept, namesakes = kept[is_open], namesakes[is_open]

        found = found.take(kept)
        cosines = pair_cosines(self._vectors, sources[kept], targets[kept])
        scores = 1 / (1 + namesakes * np.exp(-self._odds(prose, found, cosines)))
        reasons = self._flags["hash"][found.titles]
        anchors = Anchors(starts[kept], ends[kept], targets[kept], scores, reasons)
        return anchors.take(scores >= 0.5).surest()

    def _odds(self, prose: Prose, found: Matches, cosines: Array) -> Array:
        """The log odds that an editor would link. docs/links.md explains each term."""
        first, last = found.words, found.words + self._titles.words[found.titles] - 1
        flags = self._flags[found.titles]
        bits = found.bits + _SYMBOL_BITS * flags["has_symbol"]
        is_name = found.is_lettered & prose.is_capitalised(first) & ~prose.opens[first]
        size = len(self._vectors)  # The few titles of a small archive cannot crowd a text.
        return np.asarray(
            0.25 * np.minimum(bits, _MAX_BITS)
            + 5.0 * np.sqrt(cosines)
            + 0.5 * found.is_worded
            + 2.0 * (is_name & (not prose.capitalises_nouns))
            - 1.5 * (prose.goes_on(first, -1) | prose.goes_on(last, 1))
            - 0.25 * np.log(size) * flags["is_label"]
            - (7.0 if size >= 1000 else 6.5 if size >= 100 else 6.0)
        )

    def _spans(self, prose: Prose, found: Matches) -> tuple[Array, Array]:
        """Each match's bytes, or none where the punctuation is not the title's."""
        first, last = found.words, found.words + self._titles.words[found.titles] - 1
        starts, ends = prose.starts[first], prose.ends[last]
        has_edges = self._flags["has_edges"][found.titles]
        rows = np.flatnonzero(has_edges | (last > first))
        # A title fares alike wherever the same bytes stand, so each such case is tried once.
        left = np.where(has_edges, np.append(0, prose.ends)[first], starts)[rows]
        right = np.where(has_edges, np.append(prose.starts, len(prose.data))[last + 1], ends)[rows]
        cases, tried = number(hash_spans(prose.data, left, right) + found.titles[rows])
        arguments = (values[rows[tried]].tolist() for values in (found.titles, starts, ends))
        margins = [
            self._names[title].margins(prose.raw, start, end) or (start - end, 0)
            for title, start, end in zip(*arguments, strict=True)
        ]
        before, after = np.array(margins, np.int64).reshape(-1, 2)[cases].T
        starts[rows] -= before
        ends[rows] += after
        return starts, ends

    def _look_up(self, titles: Array) -> None:
        new = np.unique(titles[self._flags["hash"][titles] == 0])
        listed = self._names_of(self._titles.document_id[new])
        places = self._titles.place[new].tolist()
        names = [Name.of(own[place]) for own, place in zip(listed, places, strict=True)]
        self._names.update(zip(new.tolist(), names, strict=True))
        self._flags[new] = list(map(attrgetter(*_FLAGS.names or ()), names))
