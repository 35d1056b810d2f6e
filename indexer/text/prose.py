"""Running text as terms without stop words (Potthast, §2), and the way back to its spelling."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.hashing import hash_lines, hash_spans, number
from indexer.ragged import Array, Lines, Ragged, gather, joined, offsets_of, owners
from indexer.text.boilerplate import without_boilerplate
from indexer.text.lexicon import Lexicon
from indexer.text.vocabulary import Vocabulary, resolve
from indexer.text.words import Words, find_words, fold, split, tidy

# A term that the lexicon finds this often is a stop word: about a hundred a language.
STOP_PROBABILITY = 1e-3

_BREAK = 0  # As a word's gap: punctuation comes before it, or nothing.
_GAPS = np.full(256, ord(" "), np.uint8)
_GAPS[list(b"-/&")], _GAPS[list(b',;:()[]{}"|')] = list(b"-/&"), _BREAK
_SPELT_WORDS = 12
_SAMPLED_PLACES = 15


@dataclass(frozen=True)
class Wording:
    """None stands for the lexicon's own."""

    stop_words: Collection[str] | None = None
    stemmer: Callable[[str], str] | None = None  # Takes a word in lower case.
    stop_terms: Callable[[Lexicon], Array] | None = None  # Ids to stop besides the commonest.


@dataclass(frozen=True)
class Batch:
    """Documents of one language. Texts `2i` and `2i + 1` are the title and body of `rows[i]`."""

    rows: Array
    language: str
    words: Words
    gaps: Array

    @classmethod
    def of(cls, rows: Array, language: str, texts: Sequence[bytes]) -> Batch:
        words, (data, starts, ends, openers) = split(texts), find_words(texts)
        gaps = np.full(len(starts), _BREAK, np.uint8)
        gaps[1:] = _GAPS[data[ends[:-1]]]
        gaps[1:][(starts[1:] - ends[:-1] > 1) & (gaps[1:] != _BREAK)] = ord(" ")
        gaps[_GAPS[data[starts - 1]] == _BREAK] = gaps[openers[:-1]] = _BREAK
        return cls(rows, language, words, gaps)


@dataclass(frozen=True)
class Prose:
    """Terms are numbered as they first appear, so no number depends on how texts were batched."""

    words: Ragged  # Per document, positions in `spellings`.
    gaps: Array  # Per word, the character that joins it to the one before.
    spellings: Lines
    spelling_terms: Array  # -1 for a stop word.
    probabilities: Array  # Per term, from the lexicon.

    @cached_property
    def positions(self) -> Array:
        """Of the words that are no stop words."""
        return np.flatnonzero((self.spelling_terms >= 0)[self.words.values]).astype(np.int32)

    @cached_property
    def terms(self) -> Ragged:
        offsets = np.searchsorted(self.positions, self.words.offsets)
        return Ragged(offsets, self.spelling_terms[self.words.values[self.positions]])

    def terminated(self, terminal: int, at_breaks: bool) -> tuple[Ragged, Array]:
        """The terms with `terminal` after each document, and each one's position among the words.

        With `at_breaks` it also stands for the punctuation between two terms.
        """
        terms, kept = self.terms, self.positions
        ends = terms.offsets[1:]
        inner = np.empty(0, np.int64)
        if at_breaks:
            clauses = np.cumsum(self.gaps == _BREAK, dtype=np.int32)[kept]
            inner = np.setdiff1d(np.flatnonzero(np.diff(clauses)) + 1, ends, assume_unique=True)
        cuts = np.append(inner, ends)
        offsets = np.append(0, ends + np.arange(1, len(ends) + 1) + np.searchsorted(inner, ends))
        return Ragged(offsets, np.insert(terms.values, cuts, terminal)), np.insert(kept, cuts, -1)

    def spelt(
        self, counts: Array, spans: Callable[[Array, Array], tuple[Array, Array]]
    ) -> list[str]:
        """The commonest spelling of each phrase, with the stop words inside it, cut if it is long.

        Phrase `i` occurs `counts[i]` times. Given phrases and numbers of occurrences, `spans`
        returns the positions of their first and last words.
        """
        sampled = np.minimum(counts, _SAMPLED_PLACES)
        offsets = offsets_of(sampled)
        phrases = owners(offsets)
        places = (np.arange(len(phrases)) - offsets[phrases]) * counts[phrases] // sampled[phrases]
        starts, lasts = (ends.astype(np.int64) for ends in spans(phrases, places))
        ends = np.minimum(lasts + 1, starts + _SPELT_WORDS)
        data, size = self.words.values.view(np.uint8), self.words.values.itemsize
        variants = number(hash_spans(data, starts * size, ends * size) + phrases)[0]
        best = np.lexsort((-np.bincount(variants)[variants], phrases))[offsets[:-1]]

        offsets, words = gather(self.words.values, starts[best], ends[best])
        gaps = np.roll(gather(self.gaps, starts[best], ends[best])[1], -1)
        gaps[gaps == _BREAK], gaps[offsets[1:] - 1] = ord(" "), ord("\n")
        lines = self.spellings.take(words)
        lines.values[lines.offsets[1:] - 1] = gaps
        is_cut = (ends <= lasts)[best].tolist()
        return [text + "…" * cut for text, cut in zip(lines.tolist(), is_cut, strict=True)]


def passage_hashes(passages: Sequence[str]) -> Array:
    """For passages as `indexer.boilerplate` shows them, with # for each number."""
    return split([passage.replace("#", "0").encode() for passage in passages]).passages.values


def read_prose(
    batches: Sequence[Batch],
    lexicon_of: Callable[[str], Lexicon],
    wording: Wording,
    ignored: Sequence[str],
) -> Prose:
    """The batches hold each row once. `ignored` has the passages of boilerplate."""
    rows, parts, terms = [], [], []
    spellings: list[Lines] = []
    hashes = passage_hashes(ignored)
    for language in sorted({batch.language for batch in batches}):
        own = [batch for batch in batches if batch.language == language]
        lexicon = lexicon_of(language)
        vocabulary = resolve([batch.words for batch in own], lexicon)
        known = sum(map(len, spellings))
        for position, batch in enumerate(own):
            kept = without_boilerplate(batch.words, np.arange(len(batch.gaps)), hashes)
            words = vocabulary.running_text(position)[kept.values] + known
            parts.append((np.diff(kept.offsets[::2]), words, batch.gaps[kept.values]))
            rows.append(batch.rows)
        spellings.append(vocabulary.spellings)
        terms.append(_terms(vocabulary, lexicon, wording))

    lengths, words, gaps = _columns(parts, np.int64, np.int32, np.uint8)
    offsets, order = offsets_of(lengths), np.argsort(joined(rows, np.int64))
    text, gaps = Ragged(offsets, words).take(order), Ragged(offsets, gaps).take(order).values
    ids, probabilities, is_stopped = _columns(terms, np.int64, np.float64, bool)

    firsts = np.full(len(ids), len(text.values), np.int32)
    np.minimum.at(firsts, text.values, np.arange(len(text.values), dtype=np.int32))
    used = np.flatnonzero(~is_stopped & (firsts < len(text.values)))
    used = used[np.argsort(firsts[used])]
    spelling_terms = np.full(len(ids), -1, np.int32)
    spelling_terms[used], leading = number(ids[used])
    return Prose(text, gaps, Lines.join(spellings), spelling_terms, probabilities[used[leading]])


def _terms(
    vocabulary: Vocabulary, lexicon: Lexicon, wording: Wording
) -> tuple[Array, Array, Array]:
    """Per spelling: its term's id, its probability, and whether it is a stop word."""
    terms = vocabulary.terms.take(vocabulary.spelling_terms)
    ids, is_stopped = terms.ids, terms.probabilities >= STOP_PROBABILITY
    if wording.stop_terms:
        is_stopped |= np.isin(ids, wording.stop_terms(lexicon))
    if wording.stemmer:
        ids = hash_lines(Lines.of(list(map(wording.stemmer, vocabulary.forms.tolist()))))
    if wording.stop_words is not None:
        listed = split([word.encode() for word in wording.stop_words]).spellings
        forms = fold(tidy(listed), lexicon.language)
        is_stopped = np.isin(hash_lines(vocabulary.forms), hash_lines(forms))
    return ids, terms.probabilities, is_stopped


def _columns(rows: Iterable[Sequence[Array]], *dtypes: type) -> list[Array]:
    return [joined([row[column] for row in rows], dtype) for column, dtype in enumerate(dtypes)]
