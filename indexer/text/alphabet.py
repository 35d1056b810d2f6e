"""What `words.py` knows of each character, as data for splitting and folding in SQL."""

import numpy as np

from indexer.ragged import Array, Lines
from indexer.text.words import _DIGIT, _LETTER, _MARK, _STOP, _kinds, fold, tidy


def character_ranges() -> list[list[list[int]]]:
    """For letters, digits, marks and stops: ranges of code points, each without its end."""
    return [_ranges(_kinds() & kind > 0) for kind in (_LETTER, _DIGIT, _MARK, _STOP)]


def foldings(language: str) -> dict[str, str]:
    """The characters of words that folding changes, with what they become."""
    codes = np.flatnonzero(_kinds() & (_LETTER | _DIGIT | _MARK))
    characters = ["’", *map(chr, codes.tolist())]
    folded = fold(tidy(Lines.of(characters)), language).tolist()
    return {old: new for old, new in zip(characters, folded, strict=True) if old != new}


def _ranges(is_member: Array) -> list[list[int]]:
    borders = np.flatnonzero(np.diff(is_member, prepend=False, append=False))
    ranges: list[list[int]] = borders.reshape(-1, 2).tolist()
    return ranges
