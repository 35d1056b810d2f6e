"""Resolve the words of some documents to terms, counting spellings on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from indexer.hashing import number
from indexer.ragged import Array, Ragged, joined, offsets_of, owners
from indexer.settings import Settings
from indexer.shelf import Results
from indexer.similarity.descriptors import describe
from indexer.similarity.titles import Titles, titles_of
from indexer.similarity.vectors import Part
from indexer.stages import spellings
from indexer.stages.documents import Change, Shard, stored_shards
from indexer.store import lexicons
from indexer.store.writer import Writer
from indexer.text.boilerplate import without_boilerplate
from indexer.text.lexicon import Lexicon
from indexer.text.vocabulary import Vocabulary, resolve
from indexer.text.words import fold, split, tidy
from indexer.workers import Machines, Workers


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
        positions = vocabulary.spelling_terms.take(vocabulary.shard_spellings[self.position])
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


def resolved(
    shards: list[Shard], lexicon: Lexicon, frequent: Array, stop_terms: Sequence[str]
) -> list[Text]:
    """For shards of the lexicon's language."""
    vocabulary = resolve(
        Results([part for one in shards for part in (one.words, one.names)]), lexicon
    )
    stopped = np.isin(vocabulary.terms.ids, stop_term_ids(stop_terms, lexicon))
    return [Text(one, vocabulary, 2 * at, frequent, stopped) for at, one in enumerate(shards)]


class Analyser:
    """Resolves shards for one run, and keeps them for the stages that need the running text."""

    def __init__(
        self, writer: Writer, frequent: Array, stop_terms: Sequence[str], workers: Workers
    ) -> None:
        self._writer, self._workers = writer, workers
        self._frequent, self._stop_terms = frequent, stop_terms
        self.lexicon_of = cache(partial(lexicons.load, writer))
        self._texts: list[Text] = []

    def analyse(self, signed: Sequence[tuple[Shard, int]], recount: bool = False) -> list[Text]:
        """Each shard comes with what its words add to the counts of spellings.

        That is 1 for a text that arrives, 0 for one that is read again, and -1 for one that departs
        and is not returned. With `recount`, these shards are the whole archive.
        """
        writer, languages = self._writer, sorted({shard.language for shard, _ in signed})
        loaded = list(map(self.lexicon_of, languages))
        writer.index("documents", "fingerprints", "forms", "terms")
        if recount:
            writer.delete("spellings", "language <> ALL(%s::text[])", languages)
        texts = []
        for lexicon in loaded:
            own = [(shard, sign) for shard, sign in signed if shard.language == lexicon.language]
            read = resolved([shard for shard, _ in own], lexicon, self._frequent, self._stop_terms)
            if recount or any(sign for _, sign in own):
                vocabulary = read[0].vocabulary
                counts = vocabulary.occurrences([factor for _, sign in own for factor in (sign, 0)])
                with writer.unhurried():
                    spellings.update(writer, lexicon, vocabulary, counts, recount)
            texts += [text for text, (_, sign) in zip(read, own, strict=True) if sign >= 0]
        self._texts += texts
        return texts

    def texts_of(self, ids: Array) -> list[Text]:
        """Shards that hold these documents, and perhaps others. They are read if need be."""
        held = [text.shard.ids for text in self._texts]
        holders = owners(offsets_of(list(map(len, held))))[np.isin(joined(held, np.int32), ids)]
        texts = [self._texts[position] for position in np.unique(holders).tolist()]
        unread = np.setdiff1d(ids, joined([text.shard.ids for text in texts], np.int32))
        again = [(shard, 0) for shard in stored_shards(self._writer.before, unread, self._workers)]
        return texts + (self.analyse(again) if again else [])


def count_spellings(writer: Writer, change: Change, workers: Workers) -> None:
    """For a run that stops before this stage: no spelling of a removed text may stay in view."""
    Analyser(writer, np.empty(0, np.int64), (), workers).analyse(change.signed)


def stop_term_ids(words: Sequence[str], lexicon: Lexicon) -> Array:
    if not words:
        return np.empty(0, np.int64)
    written = split([word.encode() for word in words]).spellings
    return lexicon.look_up(fold(tidy(written), lexicon.language))[0].ids
