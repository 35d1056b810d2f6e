"""Resolve the words of some documents to terms, counting spellings on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from indexer.hashing import find, number
from indexer.ragged import Array, Lines, Ragged, gather, joined
from indexer.settings import Settings
from indexer.shelf import Results
from indexer.similarity.descriptors import describe
from indexer.similarity.mentions import Titles, titles_of
from indexer.similarity.vectors import Part
from indexer.stages.documents import Change, Shard, stored_shards
from indexer.store import lexicons
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.text.boilerplate import without_boilerplate
from indexer.text.lexicon import Lexicon, stem
from indexer.text.vocabulary import Vocabulary, resolve
from indexer.text.words import fold, split, tidy
from indexer.workers import Machines, Workers

_ADD_SPELLINGS = """
    MERGE INTO spellings AS old USING staged
    ON old.term_id = staged.term_id AND old.language = staged.language
        AND old.spelling = staged.spelling
    WHEN MATCHED AND old.occurrences + staged.occurrences = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET occurrences = old.occurrences + staged.occurrences
    WHEN NOT MATCHED THEN INSERT (term_id, occurrences, language, spelling, form)
        VALUES (staged.term_id, staged.occurrences, staged.language, staged.spelling, staged.form)
"""


@dataclass(frozen=True)
class Text:
    """A shard whose words are resolved."""

    shard: Shard
    vocabulary: Vocabulary
    position: int  # Among the vocabulary's shards. Its names come next.
    frequent: Array  # Passages.
    stopped: Array  # Per term of the vocabulary.

    def words(self) -> Ragged:
        """Positions in the vocabulary's spellings, without boilerplate: a title, a body, ..."""
        running = self.vocabulary.running_text(self.position)
        return without_boilerplate(self.shard.words.result(), running, self.frequent)

    def vectors(self, settings: Settings, machines: Machines) -> Part:
        """With the shard's own terms alone, which fit a processor's cache and a message."""
        words, vocabulary = self.shard.words.result(), self.vocabulary
        positions = vocabulary.spelling_terms[vocabulary.shard_spellings[self.position]]
        numbers, firsts = number(vocabulary.terms.ids[positions])
        terms, stopped = vocabulary.terms.take(positions[firsts]), self.stopped[positions[firsts]]
        text = without_boilerplate(words, numbers.take(words.numbers), self.frequent)
        return Part(
            self.shard.ids, machines.call(describe, text, terms, stopped, settings), terms.ids
        )

    def titles(self) -> Titles:
        offsets = self.shard.names.result().offsets
        names = Ragged(offsets, self.vocabulary.running_text(self.position + 1))
        return titles_of(names, self.shard.name_ids, self.vocabulary, self.stopped)


class Analyser:
    """Resolves shards for one run, and keeps them for the stages that need the running text."""

    def __init__(
        self, writer: Writer, frequent: Array, stop_terms: Sequence[str], workers: Workers
    ) -> None:
        self._writer, self._workers = writer, workers
        self._frequent, self._stop_terms = frequent, stop_terms
        self._lexicon = cache(partial(lexicons.load, writer))
        self._texts: list[Text] = []

    def analyse(self, signed: Sequence[tuple[Shard, int]], recount: bool = False) -> list[Text]:
        """Each shard comes with what its words add to the counts of spellings.

        That is 1 for a text that arrives, 0 for one that is read again, and -1 for one that departs
        and is not returned. With `recount`, these shards are the whole archive.
        """
        writer, languages = self._writer, sorted({shard.language for shard, _ in signed})
        loaded = list(map(self._lexicon, languages))
        writer.index("documents", "fingerprints", "forms", "terms")
        if recount:
            writer.delete("spellings", "language <> ALL(%s::text[])", languages)
        texts = []
        for lexicon in loaded:
            own = [(shard, sign) for shard, sign in signed if shard.language == lexicon.language]
            words = Results([part for shard, _ in own for part in (shard.words, shard.names)])
            vocabulary = resolve(words, lexicon)
            if recount or any(sign for _, sign in own):
                counts = vocabulary.occurrences([factor for _, sign in own for factor in (sign, 0)])
                _store_spellings(writer, lexicon.language, vocabulary, counts, recount)
                if lexicon.scale.unlisted_sightings:
                    _store_unlisted_terms(writer, vocabulary, lexicon)
            stopped = np.isin(vocabulary.terms.ids, stop_term_ids(self._stop_terms, lexicon))
            texts += [
                Text(shard, vocabulary, 2 * position, self._frequent, stopped)
                for position, (shard, sign) in enumerate(own)
                if sign >= 0
            ]
        self._texts += texts
        return texts

    def texts_of(self, ids: Array) -> list[Text]:
        """Shards that hold these documents, and perhaps others. They are read if need be."""
        texts = [text for text in self._texts if np.isin(text.shard.ids, ids).any()]
        unread = np.setdiff1d(ids, joined([text.shard.ids for text in texts], np.int32))
        again = [(shard, 0) for shard in stored_shards(self._writer, unread, self._workers)]
        return texts + (self.analyse(again) if again else [])


def count_spellings(writer: Writer, change: Change, workers: Workers) -> None:
    """For a run that stops before this stage: no spelling of a removed text may stay in view."""
    Analyser(writer, np.empty(0, np.int64), (), workers).analyse(change.signed)


def stop_term_ids(words: Sequence[str], lexicon: Lexicon) -> Array:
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
        writer.stage("spellings", columns)
        writer.execute(_ADD_SPELLINGS)
