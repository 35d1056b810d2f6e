"""Tell a text's language by which lexicon makes its first words likeliest."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from indexer.hashing import find, hash_lines
from indexer.languages import LANGUAGES
from indexer.ragged import Array, Lines, row_sums
from indexer.text.lexicon import listed_forms
from indexer.text.words import fold, split, tidy

SAMPLE_BYTES = 600
_LIST_FLOOR = 1e-6  # Where wordfreq's small lists end.


def detect(texts: Sequence[tuple[str, bytes]]) -> list[str]:
    """A code for each title and body. With no listed word at all it is the first language."""
    # The cut may fall within a character.
    starts = (f"{title} {body[:SAMPLE_BYTES].decode(errors='ignore')}" for title, body in texts)
    words = split(list(map(str.encode, starts)))
    forms = hash_lines(fold(tidy(words.spellings)))
    scores = []
    for language in LANGUAGES:
        listed, evidence = _evidence(language)
        scores.append(row_sums(words.offsets, evidence[find(forms, listed)][words.numbers]))
    return np.array(list(LANGUAGES))[np.argmax(scores, axis=0)].tolist()


@cache
def _evidence(language: str) -> tuple[Array, Array]:
    """Form hashes, and each form's log odds against an unlisted one, which comes last."""
    forms, frequencies = listed_forms(language, "small")
    has_letters = np.fromiter(map(str.islower, forms), bool)
    evidence = np.log(frequencies / _LIST_FLOOR) * has_letters
    return hash_lines(Lines.of(forms)), np.append(evidence, 0)
