"""Inline links of some documents, read from their texts shard by shard."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from indexer.hypertext import term_links
from indexer.hypertext.anchors import Anchors, chosen
from indexer.hypertext.names import Name
from indexer.hypertext.prose import Prose
from indexer.hypertext.term_links import Proposals
from indexer.hypertext.title_links import title_anchors
from indexer.ragged import Array, Ragged, gather
from indexer.similarity.mentions import TitleIndex, index_titles, names_of
from indexer.stages.analysis import Text
from indexer.stages.archive import Archive
from indexer.stages.mentions import Mentioned
from indexer.stages.neighbours import Ranking
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.text.boilerplate import without_boilerplate

_BODIES = "SELECT id, textsend(body) FROM documents WHERE id = ANY(%s::integer[])"
_NAMES = "SELECT id, title, aliases FROM documents WHERE id = ANY(%s::integer[])"


class Linker:
    def __init__(
        self,
        writer: Writer,
        archive: Archive,
        ranking: Ranking,
        mentions: Mentioned,
        is_blocked: Array,
    ) -> None:
        """`is_blocked` marks the rows that no link may lead to."""
        self._writer, self._archive, self._ranking = writer, archive, ranking
        self._mentions, self._is_blocked = mentions, is_blocked
        self._is_scarce = term_links.where_titles_are_scarce(ranking.lists, mentions)
        self._names: dict[int, list[str]] = {}

    def links(self, rows: Array) -> Iterator[Columns]:
        """The inline links from these rows, in parts."""
        archive = self._archive
        is_due = np.zeros(len(archive.ids) + 1, bool)  # The last stands for copies.
        is_due[rows] = True
        for text in archive.texts_of(np.sort(archive.ids[rows])):
            sources = archive.rows_of(text.shard.ids)
            places = np.flatnonzero(is_due[sources])
            is_due[sources] = False
            proposals = self.proposals(sources[places])
            if not len(self._mentions.titles.hash):
                places = places[np.isin(sources[places], proposals.sources)]
            if len(places):
                yield self._linked(self._prose(text, places, sources[places]), proposals)

    def proposals(self, rows: Array) -> Proposals:
        archive, rows = self._archive, rows[self._is_scarce[rows]]
        return term_links.propose(
            rows, archive.vectors, archive.term_ids, self._homes, self._ranking.lists
        )

    def names(self, ids: Array) -> list[list[str]]:
        """Each document's title and aliases."""
        if unknown := set(ids.tolist()) - self._names.keys():
            rows = self._writer.fetch(_NAMES, np.array(list(unknown)))
            self._names |= {number: names_of(title, aliases) for number, title, aliases in rows}
        return [self._names[number] for number in ids.tolist()]

    def _names_at(self, ids: Array, places: Array) -> list[Name]:
        pairs = zip(self.names(ids), places.tolist(), strict=True)
        return [Name.of(names[place]) for names, place in pairs]

    @cached_property
    def _homes(self) -> tuple[Array, Array]:
        return term_links.homes_of(self._archive.vectors, len(self._archive.term_ids))

    @cached_property
    def _titles(self) -> tuple[TitleIndex, Array]:
        index = index_titles(self._mentions.titles)
        return index, self._archive.rows_of(index.titles.document_id)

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

    def _linked(self, prose: Prose, proposals: Proposals) -> Columns:
        archive = self._archive
        parts = []
        if len(self._mentions.titles.hash):
            titled, _ = title_anchors(prose, *self._titles, self._names_at, self._ranking.weighted)
            parts.append(titled)
        if len(proposals.sources):
            parts.append(
                term_links.term_anchors(prose, proposals, archive.vectors, archive.term_ids)
            )
        anchors = Anchors.join(parts)
        anchors = chosen(anchors.take(~self._is_blocked[anchors.targets]), prose)
        return {
            "source_id": archive.ids[prose.rows[prose.bodies_of(anchors.starts)]],
            "target_id": archive.ids[anchors.targets],
            "score": anchors.scores,
            "anchor": Ragged(*gather(prose.data, anchors.starts, anchors.ends)),
            "start_offset": prose.characters(anchors.starts),
            "end_offset": prose.characters(anchors.ends),
            "reason": anchors.reasons,
        }
