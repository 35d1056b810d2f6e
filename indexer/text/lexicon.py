"""The lexicon: every word form of a language with its term, and how common that term is."""

import gzip
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

import msgpack
import numpy as np
import Stemmer

from indexer.hashing import find, hash_lines, number
from indexer.languages import LANGUAGES, OTHER_LANGUAGES
from indexer.ragged import Array, Lines
from indexer.text.words import LAST_DIGIT

# wordfreq's large lists end at 1e-8. That floor stands for the paper's three sightings.
_FLOOR_SIGHTINGS = 3
_CORPUS_WORDS = _FLOOR_SIGHTINGS / 1e-8
# Its small lists end at 1e-6, which leaves out most words that would be descriptors. With them an
# unlisted word counts as seen, a tenth as often as the rarest listed one.
_BEYOND_SMALL_LIST = 1e-7
# The lists hold numbers only as patterns ("0000"), so an unlisted number is not a rare word.
NUMBER_PROBABILITY = 1e-4

# Raise this when splitting or folding changes: stored indexes are then analysed again.
_WORD_RULES = 2

_STEMMED_AT_ONCE = 10_000  # They are Python strings meanwhile.
_KOREAN_ENDING = re.compile("[가-힣]*$")


@dataclass(frozen=True)
class Terms:
    """Parallel arrays. `sightings` is how often the lexicon has seen a term."""

    ids: Array
    probabilities: Array
    sightings: Array

    def take(self, rows: Array) -> Terms:
        return Terms(self.ids[rows], self.probabilities[rows], self.sightings[rows])


@dataclass(frozen=True)
class Scale:
    """The size of the text that a lexicon was counted in, and what an unlisted term gets."""

    corpus_words: float = _CORPUS_WORDS
    unlisted_probability: float = _FLOOR_SIGHTINGS / _CORPUS_WORDS
    unlisted_sightings: float = 0


@dataclass(frozen=True)
class WordList:
    """Parallel arrays: a form, its base form, and its share of all running words."""

    forms: Lines
    terms: Lines
    frequencies: Array
    scale: Scale


@dataclass(frozen=True)
class Lexicon:
    """A word list reduced to hashes. `form_terms` points into the two arrays of terms."""

    language: str
    scale: Scale
    form_hashes: Array
    form_terms: Array
    term_ids: Array
    probabilities: Array

    def look_up(self, forms: Lines) -> tuple[Terms, Array]:
        """The term of each form, and which forms are not listed. Those go by their stem."""
        found = find(hash_lines(forms), self.form_hashes)
        terms = np.append(self.form_terms, -1)[found]
        ids = np.append(self.term_ids, 0)[terms]
        unlisted = np.flatnonzero(found < 0)
        batches = np.array_split(unlisted, len(unlisted) // _STEMMED_AT_ONCE + 1)
        stems = Lines.join([stem(forms.take(rows).tolist(), self.language) for rows in batches])
        ids[unlisted] = hash_lines(stems)
        terms[unlisted] = find(ids[unlisted], self.term_ids)

        probabilities = np.append(self.probabilities, 0)[terms]
        sightings = np.round(probabilities * self.scale.corpus_words, 6)
        unknown = probabilities == 0
        probabilities[unknown] = self.scale.unlisted_probability
        sightings[unknown] = self.scale.unlisted_sightings
        numbers = unlisted[np.maximum.reduceat(stems.values, stems.offsets[:-1]) <= LAST_DIGIT]
        numbers = numbers[unknown[numbers]]
        probabilities[numbers], sightings[numbers] = NUMBER_PROBABILITY, 0
        return Terms(ids, probabilities, sightings), found < 0


def compile_lexicon(language: str, words: WordList) -> Lexicon:
    ids = hash_lines(words.terms)
    form_terms, firsts = number(ids)
    probabilities = np.bincount(form_terms, words.frequencies).astype(np.float64)
    hashes = hash_lines(words.forms)
    return Lexicon(language, words.scale, hashes, form_terms, ids[firsts], probabilities)


@cache
def built_in_version() -> str:
    """Everything that decides which terms a text has."""
    return f"wordfreq {version('wordfreq')}, PyStemmer {version('PyStemmer')}, rules {_WORD_RULES}"


def built_in(language: str) -> WordList:
    """wordfreq's longest list for the language. It is empty where wordfreq has none."""
    path = list_path(language, "large")
    scale = Scale()
    if not path.exists() and (path := list_path(language, "small")).exists():
        scale = Scale(_CORPUS_WORDS, _BEYOND_SMALL_LIST, _BEYOND_SMALL_LIST * _CORPUS_WORDS)
    forms, frequencies = read_list(path) if path.exists() else ([], np.empty(0))
    return WordList(Lines.of(forms), stem(forms, language), frequencies, scale)


def list_path(language: str, size: str) -> Path:
    """Found without importing wordfreq, which takes longer than reading a list."""
    package = find_spec("wordfreq")
    assert package and package.origin
    return Path(package.origin).with_name("data") / f"{size}_{language}.msgpack.gz"


def read_list(path: Path, floor: float = 0) -> tuple[list[str], Array]:
    """The forms down to a frequency. After a header, the file's list `i` has 10^(-i/100)."""
    with gzip.open(path) as file:
        lists = msgpack.Unpacker(file, read_size=1 << 14)
        frequencies = 10.0 ** (-np.arange(lists.read_array_header() - 1) / 100)
        frequencies = frequencies[frequencies >= floor]
        buckets = list(islice(lists, 1, len(frequencies) + 1))
    return list(chain.from_iterable(buckets)), np.repeat(frequencies, list(map(len, buckets)))


def stemmer_of(language: str) -> str | None:
    name = (LANGUAGES | OTHER_LANGUAGES).get(language, "").partition(" ")[0]
    return name if name in Stemmer.algorithms() else None


def stem(forms: list[str], language: str) -> Lines:
    """Korean aside, a language without a Snowball stemmer keeps its forms as they are."""
    if language == "ko":
        return Lines.of(list(map(_korean_stem, forms)))
    name = stemmer_of(language)
    return Lines.of(Stemmer.Stemmer(name, maxCacheSize=0).stemWords(forms) if name else forms)


def _korean_stem(form: str) -> str:
    """The list has words and their particles apart, so a word goes by its longest listed start."""
    listed, least = _korean_forms(), len(_KOREAN_ENDING.sub("", form))
    starts = (form[:end] for end in range(len(form), least, -1))
    return next((start for start in starts if start in listed), form[:least] or form)


@cache
def _korean_forms() -> frozenset[str]:
    return frozenset(read_list(list_path("ko", "small"))[0])
