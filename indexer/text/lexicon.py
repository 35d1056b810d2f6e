"""The lexicon: every word form of a language with its term, and how common that term is."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import chain

import numpy as np
import Stemmer

from indexer.hashing import find, hash_lines, number
from indexer.languages import LANGUAGES
from indexer.ragged import Array, Lines, row_sums

# wordfreq's large lists end at 1e-8. That floor stands for the paper's three sightings.
UNKNOWN_PROBABILITY = 1e-8
CORPUS_WORDS = 3 / UNKNOWN_PROBABILITY
# The lists hold numbers only as patterns ("0000"), so an unlisted number is not a rare word.
NUMBER_PROBABILITY = 1e-4

# Raise this when splitting or folding changes: stored indexes are then analysed again.
_WORD_RULES = 1


@dataclass(frozen=True)
class Terms:
    """Parallel arrays. A term that is not listed has no sightings and an assumed probability."""

    ids: Array
    probabilities: Array
    sightings: Array

    def take(self, rows: Array) -> "Terms":
        return Terms(self.ids[rows], self.probabilities[rows], self.sightings[rows])


@dataclass(frozen=True)
class WordList:
    """Parallel arrays: a form, its base form, and its share of all running words."""

    forms: Lines
    terms: Lines
    frequencies: Array


@dataclass(frozen=True)
class Lexicon:
    """A word list reduced to hashes. `form_terms` points into the two arrays of terms."""

    language: str
    form_hashes: Array
    form_terms: Array
    term_ids: Array
    probabilities: Array

    def look_up(self, forms: Lines) -> Terms:
        """The term of each form. A form that is not listed goes by its stem."""
        found = find(hash_lines(forms), self.form_hashes)
        terms = self.form_terms[found]
        ids = self.term_ids[terms]
        unlisted = np.flatnonzero(found < 0)
        stems = stem(forms.take(unlisted).tolist(), self.language)
        ids[unlisted] = hash_lines(stems)
        terms[unlisted] = find(ids[unlisted], self.term_ids)

        is_number = np.zeros(len(forms), bool)
        is_number[unlisted] = row_sums(stems.offsets, stems.values > ord("9")) == 0
        assumed = np.where(is_number, NUMBER_PROBABILITY, UNKNOWN_PROBABILITY)
        listed = np.where(terms < 0, 0, self.probabilities[terms])
        return Terms(ids, np.where(terms < 0, assumed, listed), listed * CORPUS_WORDS)


def compile_lexicon(language: str, words: WordList) -> Lexicon:
    ids = hash_lines(words.terms)
    form_terms, firsts = number(ids)
    probabilities = np.bincount(form_terms, words.frequencies)
    return Lexicon(language, hash_lines(words.forms), form_terms, ids[firsts], probabilities)


@cache
def built_in_version() -> str:
    """Everything that decides which terms a text has."""
    return f"wordfreq {version('wordfreq')}, PyStemmer {version('PyStemmer')}, rules {_WORD_RULES}"


def built_in(language: str) -> WordList:
    forms, frequencies = listed_forms(language, "large")
    return WordList(Lines.of(forms), stem(forms, language), frequencies)


def listed_forms(language: str, size: str) -> tuple[list[str], Array]:
    """wordfreq's forms and their frequencies. Its bucket `i` holds those of 10^(-i/100)."""
    import wordfreq  # Slow to import, and most nights do without it.

    buckets = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    frequencies = 10.0 ** (-np.arange(len(buckets)) / 100)
    return list(chain.from_iterable(buckets)), np.repeat(frequencies, list(map(len, buckets)))


def stem(forms: list[str], language: str) -> Lines:
    stemmer = Stemmer.Stemmer(LANGUAGES[language][0], maxCacheSize=0)
    return Lines.of(stemmer.stemWords(forms))
