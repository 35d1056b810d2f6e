"""The full-text index that `templates/search.js` reads, as scripts in `search/`.

`index.js` has the constants. `titles-N.js` has each result's address, title and opening, by id.
`words-N.js` has the words whose first letters hash to N, so a query loads one file for each word
and finds all its continuations there. An entry is `[" form form ", postings]` for the forms of one
term, and a posting is the step from the previous id, times `_WEIGHTS`, plus a weight.
"""

import pickle
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import IO, NamedTuple

import msgspec
import numpy as np
import regex

from indexer.hashing import hash_lines, number
from indexer.hypertext.site.addresses import plain
from indexer.hypertext.site.catalogue import Entry, File
from indexer.hypertext.site.usage import ALIASES, BODY, TITLE, Usage
from indexer.ragged import Array, Lines, Ragged, joined, offsets_of, owners

_PREFIX = 3  # Letters.
_WEIGHTS = 16
_TITLES = 256  # In a file.
_POSTINGS = 30_000  # In a file of words, on average and at most.
_GROUPS = 16  # The index is sorted in so many parts, which wait on disk.
_USUAL_LENGTH = 300  # Words. A constant, so that a weight depends on its document alone.
_PUNCTUATION = regex.compile(r"[^\p{L}\p{N}\n]+")
_CODE_BITS = 21


class Part(NamedTuple):
    """Some entries of one shard. An entry's key stands for a term and its first letters."""

    keys: Array
    hashes: Array
    postings: Ragged  # id * _WEIGHTS + weight
    form_keys: Array
    forms: Lines


def parts_of(usage: Usage, ids: Array) -> list[Part]:
    """A shard's share in each group."""
    vocabulary = usage.vocabulary
    forms = Lines.parse(_PUNCTUATION.sub("", plain(vocabulary.spellings.text())))
    prefixes, hashes = _prefixes(forms)
    keys = vocabulary.word_hashes[0] ^ prefixes
    entries, firsts = number(keys)

    pairs = entries[usage.spellings].astype(np.int64) * len(ids) + usage.documents
    order = np.argsort(pairs)
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    rows, lengths = usage.documents[order[starts]], usage.lengths
    counts = np.add.reduceat(usage.counts[order], starts)
    part = np.minimum.reduceat(usage.first_parts[order], starts)
    # BM25's saturation for the body. Names weigh more, and short titles most.
    damping = 1.2 * (0.25 + 0.75 * lengths[:, BODY] / _USUAL_LENGTH)
    weights = (8 * counts / (counts + damping[rows])).astype(np.int64)
    in_title = np.maximum(_WEIGHTS - lengths[:, TITLE], 10)
    weights = np.select([part == TITLE, part == ALIASES], [in_title[rows], 12], weights)
    sizes = np.bincount(pairs[order[starts]] // len(ids), minlength=len(firsts))
    postings = Ragged(offsets_of(sizes), ids[rows].astype(np.int64) * _WEIGHTS + weights)

    parts = []
    for group in range(_GROUPS):
        is_own = hashes % _GROUPS == group
        own, spellings = np.flatnonzero(is_own[firsts]), np.flatnonzero(is_own)
        heads = keys[firsts[own]], hashes[firsts[own]]
        parts.append(Part(*heads, postings.take(own), keys[spellings], forms.take(spellings)))
    return parts


class SearchIndex:
    """Collects the shards' parts in a temporary file of the caller's."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch, self._postings = scratch, 0
        self._places: list[tuple[int, int]] = []

    def add(self, parts: list[Part]) -> None:
        for group, part in enumerate(parts):
            self._postings += len(part.postings.values)
            self._places.append((group, self._scratch.tell()))
            pickle.dump(part, self._scratch)

    def files(self, entries: Mapping[int, Entry]) -> Iterator[File]:
        """All but those of words."""
        constants = {"prefix": _PREFIX, "weights": _WEIGHTS, "titles": _TITLES}
        yield _script("index", constants | {"files": self._count, "documents": len(entries)})
        for name, ids in groupby(sorted(entries), lambda one: one // _TITLES):
            yield _script(f"titles-{name}", {one: entries[one][:3] for one in ids})

    def groups(self) -> Iterator[tuple[list[Part], range]]:
        """For `word_files`: some parts, and the numbers of the files that they fill."""
        step = min(self._count, _GROUPS)
        for first in range(step):
            parts = [self._read(place) for group, place in self._places if group % step == first]
            yield parts, range(first, self._count, step)

    @property
    def _count(self) -> int:
        return 1 << (self._postings // _POSTINGS).bit_length()

    def _read(self, place: int) -> Part:
        self._scratch.seek(place)
        return pickle.load(self._scratch)


def word_files(group: tuple[list[Part], range]) -> list[File]:
    parts, names = group
    keys = joined([part.keys for part in parts], np.int64)
    keys, firsts, entries = np.unique(keys, return_index=True, return_inverse=True)
    files = joined([part.hashes for part in parts], np.int64)[firsts] % names.stop

    unsorted = Ragged.join([part.postings for part in parts], np.int64)
    postings = np.sort(entries[owners(unsorted.offsets)] << 36 | unsorted.values)
    offsets = np.searchsorted(postings >> 36, np.arange(len(keys) + 1))
    postings &= (1 << 36) - 1
    before = np.roll(postings - postings % _WEIGHTS, 1)
    before[offsets[:-1]] = 0
    postings -= before

    forms = Lines.join([part.forms for part in parts])
    form_keys = joined([part.form_keys for part in parts], np.int64)
    distinct = number(3 * form_keys + hash_lines(forms))[1]
    owning = np.searchsorted(keys, form_keys[distinct]).tolist()
    spelled = [" "] * len(keys)
    for form, entry in sorted(zip(forms.take(distinct).tolist(), owning, strict=True)):
        spelled[entry] += f"{form} "

    spans, steps, scripts = offsets.tolist(), postings.data, []
    for name in names:
        own = np.flatnonzero(files == name).tolist()
        rows = [(spelled[one], steps[spans[one] : spans[one + 1]].tolist()) for one in own]
        scripts.append(_script(f"words-{name}", rows))
    return scripts


def _prefixes(forms: Lines) -> tuple[Array, Array]:
    """Each form's first letters as one number, and their hash as `search.js` takes it."""
    codes = np.frombuffer(forms.text().encode("utf-32-le"), "<u4")
    ends = np.flatnonzero(codes == ord("\n"))
    starts = np.append(0, ends + 1)[:-1]
    prefixes, hashes = np.zeros((2, len(ends)), np.int64)
    for place in range(_PREFIX):
        has = starts + place < ends
        letters = codes[starts[has] + place]
        prefixes[has] = prefixes[has] << _CODE_BITS | letters
        hashes[has] = (hashes[has] * 131 + letters) % 65521
    return prefixes, hashes


def _script(name: str, data: object) -> File:
    return f"search/{name}.js", b"indexerSearch(%b);\n" % msgspec.json.encode(data)
