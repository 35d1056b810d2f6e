"""Split texts into words and fold them the way the lexicon's makers did.

A word is a run of letters and digits. It goes on across one apostrophe or full stop between two
letters or two digits ("doesn't", "z.B", "3.5"), a colon between letters, a comma between digits
and an underscore, and across the quotation mark of a Hebrew abbreviation. An elided article stands
alone ("l'eau"). Scripts that are written without spaces have no words. A passage is a sentence or
a line.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import regex
lazy from wordfreq.preprocess import preprocess_text

from indexer.hashing import number
from indexer.kernel import kernel
from indexer.languages import SPACELESS_SCRIPTS, SPECIALLY_FOLDED
from indexer.ragged import Array, Lines, Ragged, gather, offsets_of

# Longer runs are encoded data, not words.
MAX_WORD_BYTES = 120

# A character's kind, as bits.
_LETTER, _DIGIT, _MARK, _JOINS_LETTERS, _JOINS_DIGITS, _JOINS_ANY, _APOSTROPHE, _VOWEL, _STOP = (
    1 << bit for bit in range(9)
)
_HEBREW, _JOINS_HEBREW = 1 << 9, 1 << 10
_ALPHANUMERIC = _LETTER | _DIGIT
_PATTERNS = {
    _STOP: r"[\p{Sentence_Terminal}\n]",
    _LETTER: r"(?V1)[[\p{L}\p{Nl}]--[" + "".join(SPACELESS_SCRIPTS.values()) + "ー]]",
    _DIGIT: r"\p{Nd}",
    _MARK: r"[\p{M}\u00ad\u200c\u200d\u2060]",
    _JOINS_LETTERS: "['’.:·\u05f3\u05f4]",
    _JOINS_DIGITS: "['’.,]",
    _JOINS_ANY: "_",
    _HEBREW: "[\u05d0-\u05f2]",
    _JOINS_HEBREW: '"',
    _APOSTROPHE: "['’]",
    _VOWEL: "[AEHIOUYÁÉÍÓÚÀÈÌÒÙÂÊÎÔÛÅÏÖŒaehiouyáéíóúàèìòùâêîôûåïöœ]",
}
_IS_ASCII_LETTER = np.array([bytes([code]).isalpha() for code in range(256)])
_LAST_CHARACTER = 0x1FFFF  # Only rare ideographs lie beyond.

# The lowest byte of a passage's hash is its number of words, up to this many.
PASSAGE_LENGTH_MASK = 0xFF
LAST_DIGIT = ord("9")  # A word that starts with no higher byte starts with a digit.
_MULTIPLIER = 0x2545F4914F6CDD1D
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


@dataclass(frozen=True)
class Words:
    """Text `i` reads `spellings[n] for n in numbers[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    numbers: Array
    spellings: Lines
    counts: Array  # per spelling
    passages: Ragged  # Per text a hash of each passage's words, with all numbers alike.
    passage_offsets: Array  # into `numbers`


def split(texts: Sequence[bytes]) -> Words:
    """Split valid UTF-8."""
    data, starts, ends, openers = find_words(texts)
    hashes, passages = np.empty(len(starts), np.int64), np.empty(len(openers) - 1, np.int64)
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=1)  # The eight bytes from each on.
    _hash_words(eights, starts, ends, openers, hashes, passages)
    numbers, firsts = number(hashes)
    spellings = Lines(*gather(data, starts[firsts], ends[firsts] + 1))
    spellings.values[spellings.offsets[1:] - 1] = ord("\n")
    offsets = np.searchsorted(starts, offsets_of([len(text) + 1 for text in texts]))
    by_text = Ragged(np.searchsorted(openers, offsets), passages)
    return Words(offsets, numbers, spellings, np.bincount(numbers), by_text, openers)


def find_words(texts: Sequence[bytes]) -> tuple[Array, Array, Array, Array]:
    """The texts joined by line feeds, each word's bytes in there, and each passage's first word."""
    # The spaces at the end let the kernels look ahead without a bounds check.
    data = np.frombuffer(b"\n".join([*texts, b" " * 16]), np.uint8)
    starts, ends, openers = np.empty((3, len(data) // 2 + 2), np.int64)
    count, passage_count = _find_words(data, _kinds(), starts, ends, openers)
    return data, starts[:count], ends[:count], openers[: passage_count + 1].copy()


def tidy(spellings: Lines) -> Lines:
    """Remove what no reader sees: soft hyphens, and the way an accent is encoded."""
    text = spellings.text().replace("\u00ad", "").replace("\u2060", "")
    return Lines.parse(unicodedata.normalize("NFC", text))


def fold(spellings: Lines, language: str = "") -> Lines:
    """The lexicon's forms of tidy spellings: "Größe" is listed as "grösse"."""
    text = spellings.text().replace("’", "'")
    if language not in SPECIALLY_FOLDED:
        return Lines.parse(text.casefold())
    return Lines.parse(preprocess_text(text, SPECIALLY_FOLDED[language]))


@cache
def _kinds() -> Array:
    codes = np.arange(_LAST_CHARACTER + 1, dtype="<u4")
    characters = codes.tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(len(codes), np.uint16)
    for kind, pattern in _PATTERNS.items():
        # Or it gives up the GIL at each match, and waits as often for the thread that parses.
        for match in regex.finditer(pattern + "+", characters, concurrent=False):
            kinds[match.start() : match.end()] |= kind
    return kinds


@kernel
def _read(data: Array, position: int, kinds: Array) -> tuple[Any, Any]:
    """The kind of the character at `position`, and where the next one starts."""
    lead = np.int64(data[np.uint64(position)])
    if lead < 0x80:
        return kinds[np.uint64(lead)], position + 1
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> width)
    for offset in range(1, width):
        code = code << 6 | data[position + offset] & 0x3F
    return kinds[code if code < _LAST_CHARACTER else _LAST_CHARACTER], position + width


@kernel
def _find_words(
    data: Array, kinds: Array, starts: Array, ends: Array, openers: Array
) -> tuple[int, int]:
    """Fill in each word's bytes and each passage's first word. Returns the two counts."""
    count = passages = 0
    between = _STOP  # The kinds of the characters since the last word.
    position = len(data) * 0  # Not a literal, or Numba compiles `_read` twice.
    while position < len(data):
        start = position
        last, position = _read(data, position, kinds)
        if not last & _ALPHANUMERIC:
            between |= last
            continue
        length = 1
        while True:
            end = position
            while _IS_ASCII_LETTER[data[np.uint64(end)]]:  # Most characters need no more than this.
                end += 1
            last = _LETTER if end > position else last
            length += end - position
            position = end
            kind, position = _read(data, position, kinds)
            if kind & _ALPHANUMERIC:
                last = kind
                length += 1
            elif not kind:
                break
            elif not kind & _MARK:
                following = _read(data, position, kinds)[0]
                joins = (
                    (kind & _JOINS_LETTERS and last & following & _LETTER)
                    or (kind & _JOINS_DIGITS and last & following & _DIGIT)
                    or (kind & _JOINS_HEBREW and last & following & _HEBREW)
                    or (kind & _JOINS_ANY and following & _ALPHANUMERIC)
                )
                if not joins or (kind & _APOSTROPHE and length <= 2 and following & _VOWEL):
                    break
                length += 1
        if end - start <= MAX_WORD_BYTES:
            starts[count] = start
            ends[count] = end
            openers[passages] = count
            passages += between & _STOP != 0
            count += 1
            between = 0
        between |= kind
    openers[passages] = count
    return count, passages


@kernel
def _hash_words(
    eights: Array, starts: Array, ends: Array, openers: Array, hashes: Array, passages: Array
) -> None:
    """Hash each word, sixteen bytes a step so that most take one, and each passage."""
    for passage in range(len(passages)):
        total = 0
        for word in range(np.uint64(openers[passage]), np.uint64(openers[passage + 1])):
            state = np.uint64(0)
            for start in range(starts[word], ends[word], 16):
                for half in range(2):
                    size = min(max(ends[word] - start - 8 * half, 0), 8)
                    state ^= eights[np.uint64(start + 8 * half)] & _LOW_BYTES[np.uint64(size)]
                    state *= np.uint64(_MULTIPLIER)
                    state ^= state >> np.uint64(32)
                    state *= np.uint64(_MULTIPLIER)
                    state ^= state >> np.uint64(29)
            hashes[word] = state
            is_number = np.uint8(eights[np.uint64(starts[word])]) <= LAST_DIGIT
            total = (total + (1 if is_number else hashes[word])) * _MULTIPLIER
        length = min(openers[passage + 1] - openers[passage], PASSAGE_LENGTH_MASK)
        passages[passage] = total & ~PASSAGE_LENGTH_MASK | length
