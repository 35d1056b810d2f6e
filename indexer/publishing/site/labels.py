"""Labels for any groups of stored documents. It reads only public views."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from indexer.clustering.labels import Label
from indexer.ragged import Array, Lines
from indexer.stages.excerpts import label_stored
from indexer.store.database import Connection
from indexer.text.lexicon import Lexicon, Scale, WordList, compile_lexicon

# To a label all rarer words are alike.
_COMMON_FORMS = """SELECT form, term, frequency FROM indexer.lexicon
                   WHERE language = %s AND frequency >= 1e-6 ORDER BY form"""


def label_documents(
    connection: Connection,
    groups: Sequence[Sequence[int] | Array],
    families: Sequence[int] | Array | None = None,
) -> list[Label]:
    """For each group of document ids a label and key terms, in words of its own documents.

    No other document is read. List a group's documents most central first, or in order of key.
    Groups with the same number in `families`, by default all, are siblings and are told apart.
    """

    def fetch(query: str, *parameters: Any) -> list[Any]:
        return connection.execute(query, parameters, binary=True).fetchall()

    def lexicon_of(language: str) -> Lexicon:
        rows = fetch(_COMMON_FORMS, language)
        forms, terms, frequencies = zip(*rows, strict=True) if rows else [()] * 3
        words = WordList(Lines.of(forms), Lines.of(terms), np.array(frequencies), Scale())
        return compile_lexicon(language, words)

    stop_terms = [word for (word,) in fetch("SELECT word FROM indexer.stop_terms")]
    families = [0] * len(groups) if families is None else families
    return label_stored(fetch, groups, families, lexicon_of, stop_terms)
