"""How often the archive writes each term in each way."""

import numpy as np

from indexer.hashing import find
from indexer.ragged import Array, Lines, gather
from indexer.store import lexicons
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.text.lexicon import Lexicon, stem
from indexer.text.vocabulary import Vocabulary

_ADD_SPELLINGS = """
    MERGE INTO spellings AS old USING staged
    ON old.term_id = staged.term_id AND old.language = staged.language
        AND old.spelling = staged.spelling
    WHEN MATCHED AND old.occurrences + staged.occurrences = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET occurrences = old.occurrences + staged.occurrences
    WHEN NOT MATCHED THEN INSERT (term_id, occurrences, language, spelling, form)
        VALUES (staged.term_id, staged.occurrences, staged.language, staged.spelling, staged.form)
"""
_UNUSED = """
    NOT EXISTS (SELECT FROM spellings WHERE term_id = id)
    AND NOT EXISTS (SELECT FROM forms WHERE forms.term = terms.term)
"""


def update(
    writer: Writer, lexicon: Lexicon, vocabulary: Vocabulary, occurrences: Array, redo: bool
) -> None:
    """`occurrences` are added to the stored ones or, with `redo`, take their place."""
    _store(writer, lexicon.language, vocabulary, occurrences, redo)
    if lexicon.scale.unlisted_sightings:
        _store_unlisted_terms(writer, vocabulary, lexicon)


def forget_unused_terms(writer: Writer) -> None:
    """After a recount, which does not look at the texts that have gone."""
    writer.delete("terms", _UNUSED)


def _store_unlisted_terms(writer: Writer, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
    """Where they can be descriptors, postings need their text, for as long as they occur."""
    unlisted = np.flatnonzero(find(vocabulary.terms.ids, lexicon.term_ids) < 0)
    firsts = np.unique(vocabulary.spelling_terms, return_index=True)[1][unlisted]
    forms = vocabulary.forms.take(firsts)
    ids = vocabulary.terms.ids[unlisted]
    terms: Columns = {"id": ids, "term": stem(forms.tolist(), lexicon.language)}
    with writer.staged("terms", terms):
        writer.execute(lexicons.ADD_TERMS)
        writer.delete("terms", f"id IN (SELECT id FROM staged) AND {_UNUSED}")


def _store(
    writer: Writer, language: str, vocabulary: Vocabulary, occurrences: Array, redo: bool
) -> None:
    differing = np.flatnonzero(occurrences)
    term_ids = vocabulary.terms.ids[vocabulary.spelling_terms[differing]]
    order = np.argsort(term_ids)  # PostgreSQL then has nothing to sort for its index.
    differing = differing[order]
    forms, is_unlisted = vocabulary.forms, vocabulary.is_unlisted[differing]
    starts, ends = forms.offsets[differing], forms.offsets[differing + 1]
    columns: Columns = {
        "term_id": term_ids[order],
        "occurrences": occurrences[differing],
        "spelling": vocabulary.spellings.take(differing),
        "form": Lines(*gather(forms.values, np.where(is_unlisted, starts, ends - 1), ends)),
        "language": language,
    }
    if redo:
        writer.replace("spellings", columns, "language = %s", language)
    else:
        with writer.staged("spellings", columns):
            writer.execute(_ADD_SPELLINGS)
