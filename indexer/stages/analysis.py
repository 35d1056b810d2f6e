"""From the words of some documents to their vectors, counting spellings on the way."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from indexer.hashing import find
from indexer.ragged import Array, Lines, gather
from indexer.settings import Settings
from indexer.similarity.descriptors import describe
from indexer.similarity.vectors import Vectors
from indexer.stages.documents import Change, Shard
from indexer.store import lexicons
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.text.boilerplate import without_boilerplate
from indexer.text.lexicon import Lexicon, stem
from indexer.text.vocabulary import Vocabulary, resolve
from indexer.text.words import fold, split, tidy
from indexer.workers import Workers

_ADD_SPELLINGS = """
    MERGE INTO spellings AS old USING staged
    ON old.term_id = staged.term_id AND old.language = staged.language
        AND old.spelling = staged.spelling
    WHEN MATCHED AND old.occurrences + staged.occurrences = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET occurrences = old.occurrences + staged.occurrences
    WHEN NOT MATCHED THEN INSERT (term_id, occurrences, language, spelling, form)
        VALUES (staged.term_id, staged.occurrences, staged.language, staged.spelling, staged.form)
"""


def analyse(
    writer: Writer,
    shards: Sequence[tuple[Shard, int]],
    frequent: Array,
    settings: Settings,
    redo: bool,
    workers: Workers,
) -> Iterator[tuple[Array, Vectors]]:
    """Yield document ids with their vectors.

    Each shard comes with what its words add to the counts of spellings: 1 for a text that arrives,
    0 for one that is analysed again, and -1 for one that departs and gets no vector.
    """
    languages = sorted({shard.language for shard, _ in shards})
    loaded = [lexicons.load(writer, language) for language in languages]
    writer.index("documents", "fingerprints", "forms", "terms")
    if redo:
        writer.delete("spellings", "language <> ALL(%s::text[])", languages)
    total, done = sum(len(shard.ids) for shard, sign in shards if sign >= 0), 0
    for lexicon in loaded:
        own, signs = zip(
            *(one for one in shards if one[0].language == lexicon.language), strict=True
        )
        vocabulary = resolve([shard.words.result() for shard in own], lexicon)
        _store_spellings(writer, lexicon.language, vocabulary, vocabulary.occurrences(signs), redo)
        if lexicon.scale.unlisted_sightings:
            _store_unlisted_terms(writer, vocabulary, lexicon)
        stopped = np.isin(vocabulary.terms.ids, _stop_term_ids(settings.stop_terms, lexicon))
        staying = [position for position, sign in enumerate(signs) if sign >= 0]
        of_shard = partial(_describe, vocabulary, frequent, stopped, settings)
        for position, vectors in zip(staying, workers.executor.map(of_shard, staying), strict=True):
            workers.report(done := done + len(vectors), total)
            yield own[position].ids, vectors


def count_spellings(writer: Writer, change: Change, workers: Workers) -> None:
    """For a run that stops before this stage: no spelling of a removed text may stay in view."""
    for _ in analyse(writer, change.signed, np.empty(0, np.int64), Settings(), False, workers):
        pass


def _describe(
    vocabulary: Vocabulary, frequent: Array, stopped: Array, settings: Settings, shard: int
) -> Vectors:
    text = without_boilerplate(vocabulary.shards[shard], vocabulary.running_text(shard), frequent)
    return describe(text, vocabulary.terms, stopped, settings)


def _stop_term_ids(words: Sequence[str], lexicon: Lexicon) -> Array:
    if not words:
        return np.empty(0, np.int64)
    spellings = split([word.encode() for word in words]).spellings
    return lexicon.look_up(fold(tidy(spellings), lexicon.language))[0].ids


def _store_unlisted_terms(writer: Writer, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
    """Where they can be descriptors, postings need their text, for as long as they occur."""
    unlisted = np.flatnonzero(find(vocabulary.terms.ids, lexicon.term_ids) < 0)
    firsts = np.unique(vocabulary.spelling_terms, return_index=True)[1][unlisted]
    forms = vocabulary.forms.take(firsts)
    ids = vocabulary.terms.ids[unlisted]
    lexicons.add_terms(writer, {"id": ids, "term": stem(forms.tolist(), lexicon.language)})
    writer.delete(
        "terms",
        """id IN (SELECT id FROM staged) AND NOT EXISTS (SELECT FROM spellings WHERE term_id = id)
           AND NOT EXISTS (SELECT FROM forms WHERE forms.term = terms.term)""",
    )


def _store_spellings(
    writer: Writer, language: str, vocabulary: Vocabulary, occurrences: Array, redo: bool
) -> None:
    differing = np.flatnonzero(occurrences)
    forms, is_unlisted = vocabulary.forms, vocabulary.is_unlisted[differing]
    starts, ends = forms.offsets[differing], forms.offsets[differing + 1]
    columns: Columns = {
        "term_id": vocabulary.terms.ids[vocabulary.spelling_terms[differing]],
        "occurrences": occurrences[differing],
        "spelling": vocabulary.spellings.take(differing),
        "form": Lines(*gather(forms.values, np.where(is_unlisted, starts, ends - 1), ends)),
        "language": language,
    }
    if redo:
        writer.replace("spellings", columns, "language = %s", language)
    else:
        writer.stage("spellings", columns)
        writer.execute(_ADD_SPELLINGS)
