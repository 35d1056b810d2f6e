"""The lexicon: every word form of a language with its term, and how common that term is."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import Stemmer

from indexer.hashing import find, hash_lines, number
from indexer.languages import LANGUAGES
from indexer.ragged import Array, Lines

# wordfreq's large lists end at 1e-8. That floor stands for the paper's three sightings.
UNKNOWN_PROBABILITY = 1e-8
CORPUS_WORDS = 3 / UNKNOWN_PROBABILITY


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

    def terms_of(self, forms: Lines) -> Array:
        """The term id of each form. One that is not listed goes by its stem."""
        found = find(hash_lines(forms), self.form_hashes)
        terms = self.term_ids[self.form_terms[found]]
        unlisted = np.flatnonzero(found < 0)
        terms[unlisted] = hash_lines(stem(forms.take(unlisted).tolist(), self.language))
        return terms

    def probabilities_of(self, term_ids: Array) -> Array:
        """Each term's probability, or 0 where the lexicon has never seen it."""
        found = find(term_ids, self.term_ids)
        return np.where(found < 0, 0.0, self.probabilities[found])


def compile_lexicon(language: str, words: WordList) -> Lexicon:
    ids = hash_lines(words.terms)
    form_terms, firsts = number(ids)
    probabilities = np.bincount(form_terms, words.frequencies)
    return Lexicon(language, hash_lines(words.forms), form_terms, ids[firsts], probabilities)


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
