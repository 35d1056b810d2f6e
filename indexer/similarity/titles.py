"""Documents' titles and aliases, and the places where texts have them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from indexer.hashing import number
from indexer.kernel import kernel
from indexer.ragged import Array, Ragged, gather, joined, offsets_of, owners, row_sums
from indexer.text.vocabulary import Vocabulary

MAX_TITLE_WORDS = 15
# A title that more documents have ("Introduction") names none of them.
MAX_NAMESAKES = 10
# A word rarer than this is in the vector of nearly every document that uses it.
_RARE = 1e-4

_QUALIFIER = re.compile(r"(?<=\S) +\([^()]*\)$")
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)
_SPARE_BITS = 4


@dataclass(frozen=True)
class Titles:
    """A row per title or alias. The hashes are over its words in order."""

    document_id: Array
    hash: Array  # Of its terms, so that any inflected form matches.
    opening: Array  # Of its first two terms.
    wording: Array  # Of its spellings, the first one in any letter case.
    lettering: Array  # Of its spellings.
    rarest: Array  # Two term ids that the vector of a document must hold if it mentions the title.
    second: Array
    place: Array  # Among the document's names.
    words: Array
    bits: Array  # How unlikely its words are in the lexicon.

    def columns(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self.columns().values()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, name) for part in parts] for name in TITLE_TYPES)
        return cls(*map(joined, columns, TITLE_TYPES.values(), strict=True))


TITLE_TYPES = {field.name: np.int64 for field in fields(Titles)} | {
    "document_id": np.int32,
    "place": np.int32,
    "words": np.int32,
    "bits": np.float32,
}


@dataclass(frozen=True)
class TitleIndex:
    """Titles grouped by hash, with tables that rule out most places in a text at one look."""

    titles: Titles
    offsets: Array
    namesakes: Array  # Per group: how many documents it has.
    bits: int  # How many top bits of a hash address a table.
    # Per group its hash. By a hash's top bits, the first such group. By an opening's top bits, the
    # numbers of words that a title may have, as bits. Per group whether its matches are wanted.
    tables: tuple[Array, Array, Array, Array]


@dataclass(frozen=True)
class Matches:
    """A row for each place where a title stands and each document that has it, in text order."""

    words: Array  # The position of the first word.
    titles: Array  # A row of the index's titles.
    namesakes: Array
    bits: Array  # The title's, or fewer where its words are commoner in the text's language.
    is_worded: Array  # Whether it is spelt like the title, but for the case of the first word.
    is_lettered: Array  # Whether it is spelt like the title.

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def names_of(title: str, aliases: Sequence[str]) -> list[str]:
    """As a text would write them: "Mercury (planet)" is mentioned as "Mercury"."""
    return [
        _QUALIFIER.sub("", name) if name[-1] == ")" else name for name in (title, *aliases) if name
    ]


def titles_of(names: Ragged, ids: Array, vocabulary: Vocabulary, stopped: Array) -> Titles:
    """`names` holds positions in the vocabulary's spellings, and `ids` each name's document."""
    lengths = np.diff(names.offsets)
    usable = np.flatnonzero((lengths > 0) & (lengths <= MAX_TITLE_WORDS))
    numbers, firsts = number(ids.astype(np.int64))
    places = (usable - firsts[numbers[usable]]).astype(np.int32)
    names, ids, lengths = names.take(usable), ids[usable], lengths[usable]
    hashes = _hashes(names.offsets[:-1], names.offsets[1:], names.values, vocabulary)

    terms = vocabulary.spelling_terms[names.values]
    probabilities = vocabulary.terms.probabilities[terms]
    by_rarity = np.lexsort((probabilities, owners(names.offsets)))
    rarest = by_rarity[names.offsets[:-1]]
    second = by_rarity[names.offsets[:-1] + (lengths > 1)]
    second = np.where(probabilities[second] < _RARE, second, rarest)
    key_terms = (vocabulary.terms.ids[terms[words]] for words in (rarest, second))
    bits = _bits(names, vocabulary)
    titles = Titles(ids, *hashes, *key_terms, places, lengths.astype(np.int32), bits)  # type: ignore[call-arg]
    return titles.take(np.flatnonzero(~stopped[terms[rarest]]))


def index_titles(titles: Titles, max_namesakes: int = MAX_NAMESAKES) -> TitleIndex:
    titles = titles.take(np.argsort(titles.hash.view(np.uint64)))
    firsts = np.flatnonzero(np.diff(titles.hash, prepend=titles.hash[:1] - 1))
    offsets = np.append(firsts, len(titles.hash))
    distinct = number(titles.hash + titles.document_id)[1]
    namesakes = np.bincount(owners(offsets)[distinct], minlength=len(firsts))
    bits = len(firsts).bit_length() + _SPARE_BITS
    hashes, lengths = titles.hash[firsts], np.zeros(1 << bits, np.uint16)
    np.bitwise_or.at(lengths, titles.opening >> 64 - bits, (1 << titles.words).astype(np.uint16))
    sizes = np.bincount(hashes >> 64 - bits & len(lengths) - 1, minlength=len(lengths))
    tables = hashes, offsets_of(sizes).astype(np.uint32), lengths, namesakes <= max_namesakes
    return TitleIndex(titles, offsets, namesakes, bits, tables)


def match_titles(
    index: TitleIndex, text: Ragged, vocabulary: Vocabulary, overlapping: bool = False
) -> Matches:
    """All matches, or only the longest at each word and then on behind it.

    `text` has a title row and a body row per document.
    """
    words = text.offsets, text.values, vocabulary.word_hashes[0]
    hits, count = np.empty((0, 3), np.int64), len(text.values)
    while count > len(hits):
        hits = np.empty((count, 3), np.int64)
        count = _match(*words, index.bits, index.tables, overlapping, hits)
    groups, starts, ends = hits[:count].T.copy()
    hashes = _hashes(starts, ends, text.values, vocabulary)
    sizes = index.offsets[groups + 1] - index.offsets[groups]
    hit = owners(offsets := offsets_of(sizes))
    rows = np.arange(len(hit)) + (index.offsets[groups] - offsets[:-1])[hit]
    is_worded = index.titles.wording[rows] == hashes[2][hit]
    is_lettered = index.titles.lettering[rows] == hashes[3][hit]
    bits = _bits(Ragged(*gather(text.values, starts, ends)), vocabulary)
    bits = np.minimum(index.titles.bits[rows], bits[hit])
    return Matches(starts[hit], rows, index.namesakes[groups][hit], bits, is_worded, is_lettered)


def _bits(phrases: Ragged, vocabulary: Vocabulary) -> Array:
    probabilities = vocabulary.terms.probabilities[vocabulary.spelling_terms[phrases.values]]
    return row_sums(phrases.offsets, -np.log2(probabilities)).astype(np.float32)


def _hashes(starts: Array, ends: Array, spellings: Array, vocabulary: Vocabulary) -> Array:
    """Of some spans of words: the four hashes of `Titles`."""
    hashes = np.empty((4, len(starts)), np.int64)
    _hash_phrases(starts, ends, spellings, vocabulary.word_hashes, hashes)
    return hashes


@kernel
def _hash(spellings: Array, start: int, end: int, first: Array, others: Array) -> int:
    state = first[spellings[start]] * _MULTIPLIER
    for word in range(start + 1, end):
        state = (state + others[spellings[word]]) * _MULTIPLIER
    return state


@kernel
def _hash_phrases(
    starts: Array,
    ends: Array,
    spellings: Array,
    word_hashes: tuple[Array, Array, Array],
    out: Array,
) -> None:
    terms, forms, written = word_hashes
    for phrase in range(len(starts)):
        start, end = starts[phrase], ends[phrase]
        out[0, phrase] = _hash(spellings, start, end, terms, terms)
        out[1, phrase] = _hash(
            spellings, start, end if end < start + 2 else start + 2, terms, terms
        )
        out[2, phrase] = _hash(spellings, start, end, forms, written)
        out[3, phrase] = _hash(spellings, start, end, written, written)


@kernel
def _match(
    offsets: Array,
    spellings: Array,
    terms: Array,
    bits: int,
    tables: tuple[Array, Array, Array, Array],
    overlapping: bool,
    hits: Array,
) -> int:
    """Count the matches, and fill in those that fit: the group, the first word and the end."""
    hashes, buckets, lengths, is_wanted = tables
    shift = np.uint64(64 - bits)
    count = 0
    for body in range(1, len(offsets) - 1, 2):
        word, last = offsets[body], offsets[body + 1]
        while word < last:
            state = terms[np.uint64(spellings[np.uint64(word)])] * _MULTIPLIER
            possible = lengths[np.uint64(state) >> shift] & 2
            if word + 1 < last:
                following = terms[np.uint64(spellings[np.uint64(word + 1)])]
                possible |= lengths[np.uint64((state + following) * _MULTIPLIER) >> shift] & ~2
            length, matched, before = 1, 1, count
            while possible >> length and word + length <= last:
                if length > 1:
                    state = (state + terms[spellings[word + length - 1]]) * _MULTIPLIER
                if possible >> length & 1:
                    bucket = np.int64(np.uint64(state) >> shift)
                    for group in range(buckets[bucket], buckets[bucket + 1]):
                        if hashes[group] != state:
                            continue
                        if not overlapping:
                            matched, count = length, before
                        if count < len(hits):
                            hits[count, 0], hits[count, 1] = group, word
                            hits[count, 2] = word + length
                        count += is_wanted[group]
                length += 1
            word += matched
    return count
