"""Make a word list of one's own, from counted entries or from running text."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from indexer.hashing import hash_lines, number
from indexer.ragged import Array, Lines
from indexer.text.lexicon import Scale, WordList, stem
from indexer.text.words import fold, split, tidy

# A term that was never seen is taken to be this much rarer than one that was seen once.
_UNSEEN = 0.5

Counts = tuple[Lines, Array]


def count_entries(entries: Sequence[str], counts: Sequence[int]) -> Counts:
    """An entry counts for each word in it, as "Nord-Süd" does for two.

    One with a space is left out: its words are counted in their own entries.
    """
    is_single = [" " not in entry for entry in entries]
    words = split([entry.encode() for entry in compress(entries, is_single)])
    weights = np.repeat(np.array(counts, np.float64)[is_single], np.diff(words.offsets))
    return words.spellings, np.bincount(words.numbers, weights)


def count_texts(batches: Iterable[Sequence[bytes]]) -> Counts:
    """Memory grows with the vocabulary, not with the text."""
    parts: list[Counts] = []
    for texts in batches:
        words = split(texts)
        parts.append((words.spellings, words.counts))
        if sum(len(spellings) for spellings, _ in parts) > 2 * len(parts[0][0]):
            parts = [_summed(parts)]
    return _summed(parts)


def word_list(
    counts: Counts, language: str, base_forms: tuple[Sequence[str], Sequence[str]] = ((), ())
) -> WordList:
    """A form goes by its base form in the table, if it has or is one, and otherwise by its stem."""
    forms, bases = (fold(tidy(Lines.of(column)), language).tolist() for column in base_forms)
    table = dict(zip(bases, bases, strict=True)) | dict(zip(forms[::-1], bases[::-1], strict=True))
    counted = fold(tidy(counts[0]), language), counts[1]
    listed, totals = _summed([counted, (Lines.of(list(table)), np.zeros(len(table)))])
    terms = stem(listed.tolist(), language)
    if table:
        terms = Lines.of(list(map(table.get, listed.tolist(), terms.tolist(), strict=True)))
    total = max(float(totals.sum()), 1)
    return WordList(listed, terms, totals / total, Scale(total, _UNSEEN / total))


def _summed(parts: Sequence[Counts]) -> Counts:
    lines = Lines.join([spellings for spellings, _ in parts])
    numbers, firsts = number(hash_lines(lines))
    weights = np.concatenate([np.empty(0), *(counts for _, counts in parts)])
    return lines.take(firsts), np.bincount(numbers, weights)
