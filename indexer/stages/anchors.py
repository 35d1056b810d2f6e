"""Inline links of some documents, read from their texts shard by shard."""

from collections.abc import Iterator
from functools import cache, cached_property, partial

import numpy as np

from indexer.hypertext import term_links
from indexer.hypertext.anchors import NO_ANCHORS, Anchors, thinned
from indexer.hypertext.prose import Prose
from indexer.hypertext.term_links import Proposals
from indexer.hypertext.title_links import TitleLinker
from indexer.ragged import Array, Ragged, joined
from indexer.settings import Settings
from indexer.similarity.titles import Titles, names_of
from indexer.stages import blocks
from indexer.stages.analysis import Text
from indexer.stages.archive import Archive
from indexer.stages.neighbours import Ranking
from indexer.store.writer import Writer
from indexer.text.boilerplate import without_boilerplate

_BODIES = "SELECT id, textsend(body) FROM documents WHERE id = ANY(%s::integer[])"
_NAMES = "SELECT id, title, aliases FROM documents WHERE id = ANY(%s::integer[])"


class Linker:
    def __init__(
        self, writer: Writer, archive: Archive, ranking: Ranking, titles: Titles, settings: Settings
    ) -> None:
        self._writer, self._archive, self._lists = writer, archive, ranking.lists
        self.is_blocked = blocks.targets(writer, archive, settings.blocks)
        self._blocked_anchors = cache(partial(blocks.anchors, archive, settings.blocks))
        self._is_scarce = term_links.where_titles_are_scarce(ranking.lists, ranking.mentions)
        self._titles = None
        if len(titles.hash):
            self._titles = TitleLinker(
                titles, archive.rows_of, self.names, ranking.weighted, ranking.lists.rows
            )

    def links(self, rows: Array) -> Iterator[tuple[Prose, Anchors]]:
        """The inline links from these rows, shard by shard."""
        archive = self._archive
        is_due = np.zeros(len(archive.ids) + 1, bool)  # The last stands for copies.
        is_due[rows] = True
        texts = archive.texts_of(np.sort(archive.ids[rows]))
        held = archive.rows_of(joined([text.shard.ids for text in texts], np.int32))
        for text in texts:
            sources, held = np.split(held, [len(text.shard.ids)])
            places = np.flatnonzero(is_due[sources])
            is_due[sources] = False
            proposals = self.proposals(sources[places])
            if not self._titles:
                places = places[np.isin(sources[places], proposals.sources)]
            if len(places):
                prose = self._prose(text, places, sources[places])
                yield prose, self._anchors(prose, proposals, text.shard.language)

    def proposals(self, rows: Array) -> Proposals:
        archive, rows = self._archive, rows[self._is_scarce[rows]]
        return term_links.propose(rows, archive.vectors, archive.term_ids, self._homes, self._lists)

    def names(self, ids: Array) -> list[list[str]]:
        """Each document's title and aliases."""
        rows = self._writer.fetch(_NAMES, ids) if len(ids) else []
        names = {number: names_of(title, aliases) for number, title, aliases in rows}
        return [names[number] for number in ids.tolist()]

    @cached_property
    def _homes(self) -> tuple[Array, Array]:
        return term_links.homes_of(self._archive.vectors, len(self._archive.term_ids))

    def _prose(self, text: Text, places: Array, rows: Array) -> Prose:
        ids, words = text.shard.ids[places], text.shard.words.result()
        bodies = dict(self._writer.fetch(_BODIES, ids))
        is_boilerplate = np.ones(len(words.numbers), bool)
        everywhere = np.arange(len(words.numbers))
        is_boilerplate[without_boilerplate(words, everywhere, text.frequent).values] = False
        spellings, is_boilerplate = (
            Ragged(words.offsets, values).take(2 * places + 1).values
            for values in (text.vocabulary.running_text(text.position), is_boilerplate)
        )
        texts = [bodies[number] for number in ids.tolist()]
        return Prose(rows, texts, spellings, is_boilerplate, text.vocabulary, text.shard.language)

    def _anchors(self, prose: Prose, proposals: Proposals, language: str) -> Anchors:
        def is_allowed(anchors: Anchors) -> Array:
            is_blocked = self._blocked_anchors(language).match(prose, anchors.starts, anchors.ends)
            return np.asarray(~is_blocked & ~self.is_blocked[anchors.targets])

        titled = self._titles.anchors(prose) if self._titles else NO_ANCHORS
        anchors = titled.take(is_allowed(titled))
        if len(proposals.sources):
            archive = self._archive
            termed = term_links.term_anchors(prose, proposals, archive.vectors, archive.term_ids)
            termed = termed.take(is_allowed(termed) & ~titled.overlap(termed.starts, termed.ends))
            anchors = anchors.plus(term_links.fullest(termed, anchors, prose))
        return thinned(anchors, prose)
