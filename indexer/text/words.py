"""Split texts into words and fold them the way the lexicon's makers did.

A word is a run of letters and digits. It goes on across one apostrophe or full stop between two
letters or two digits ("doesn't", "z.B", "3.5"), a colon between letters, a comma between digits
and an underscore. An elided article stands alone ("l'eau").
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import regex
from numba import njit

from indexer.hashing import hash_spans, number
from indexer.ragged import Array, Lines, offsets_of, spans

# Longer runs are encoded data, not words.
MAX_WORD_BYTES = 120

# A character's kind, as bits.
_LETTER, _DIGIT, _MARK, _JOINS_LETTERS, _JOINS_DIGITS, _JOINS_ANY, _APOSTROPHE, _VOWEL = (
    1 << bit for bit in range(8)
)
_ALPHANUMERIC = _LETTER | _DIGIT
_PATTERNS = {
    _LETTER: r"[\p{L}\p{Nl}]",
    _DIGIT: r"\p{Nd}",
    _MARK: r"[\p{M}\u00ad\u200c\u200d\u2060]",
    _JOINS_LETTERS: "['’.:·]",
    _JOINS_DIGITS: "['’.,]",
    _JOINS_ANY: "_",
    _APOSTROPHE: "['’]",
    _VOWEL: "[AEHIOUYÁÉÍÓÚÀÈÌÒÙÂÊÎÔÛÅÏÖŒaehiouyáéíóúàèìòùâêîôûåïöœ]",
}
_LAST_CHARACTER = 0x1FFFF  # Only rare ideographs lie beyond.


@dataclass(frozen=True)
class Words:
    """Text `i` reads `spellings[n] for n in numbers[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    numbers: Array
    spellings: Lines
    counts: Array  # per spelling


def split(texts: Sequence[bytes]) -> Words:
    """Split valid UTF-8."""
    # Two blanks at the end let the kernel look ahead without a bounds check.
    data = np.frombuffer(b" ".join([*texts, b" "]), np.uint8)
    starts, ends = np.empty((2, len(data) // 2 + 1), np.int64)
    count = _find_words(data, _kinds(), starts, ends)
    starts, ends = starts[:count], ends[:count]
    numbers, firsts = number(hash_spans(data, starts, ends))
    offsets, positions = spans(starts[firsts], ends[firsts] + 1)
    spellings = data[positions]
    spellings[offsets[1:] - 1] = ord("\n")
    text_starts = offsets_of([len(text) + 1 for text in texts])
    text_offsets = np.searchsorted(starts, text_starts)
    return Words(text_offsets, numbers, Lines(offsets, spellings), np.bincount(numbers))


def tidy(spellings: Lines) -> Lines:
    """Remove what no reader sees: soft hyphens, and the way an accent is encoded."""
    text = spellings.text().replace("\u00ad", "").replace("\u2060", "")
    return Lines.parse(unicodedata.normalize("NFC", text))


def fold(spellings: Lines) -> Lines:
    """The lexicon's forms of tidy spellings: "Größe" is listed as "grösse"."""
    return Lines.parse(spellings.text().casefold().replace("’", "'"))


@cache
def _kinds() -> Array:
    codes = np.arange(_LAST_CHARACTER + 1, dtype="<u4")
    characters = codes.tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(len(codes), np.uint8)
    for kind, pattern in _PATTERNS.items():
        for match in regex.finditer(pattern + "+", characters):
            kinds[match.start() : match.end()] |= kind
    return kinds


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
def _find_words(data: Array, kinds: Array, starts: Array, ends: Array) -> int:
    count = 0
    position = len(data) * 0  # Not a literal, or Numba compiles `_read` twice.
    while position < len(data):
        start = position
        last, position = _read(data, position, kinds)
        if not last & _ALPHANUMERIC:
            continue
        length = 1
        while True:
            end = position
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
                    or (kind & _JOINS_ANY and following & _ALPHANUMERIC)
                )
                if not joins or (kind & _APOSTROPHE and length <= 2 and following & _VOWEL):
                    break
                length += 1
        if end - start <= MAX_WORD_BYTES:
            starts[count] = start
            ends[count] = end
            count += 1
    return count
