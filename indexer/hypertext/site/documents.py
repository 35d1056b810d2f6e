"""The pages of a shard of documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from indexer.hypertext.maps import inline_maps
from indexer.hypertext.neighbourhoods import Graph
from indexer.hypertext.site import addresses, prose, search, shared_words
from indexer.hypertext.site.catalogue import Entry, File, Original, Related, Topic
from indexer.hypertext.site.shared_words import Terms
from indexer.hypertext.site.theme import Theme
from indexer.hypertext.site.usage import Usage, usage_of
from indexer.ragged import Array
from indexer.text.lexicon import Lexicon

_MAX_BACKLINKS = 200
_NEAR_DUPLICATE = 0.9


class Document(NamedTuple):
    id: int
    collection: str
    key: str
    title: str
    body: str
    language: str
    url: str | None
    published: date | None
    aliases: list[str]
    metadata: dict[str, Any]


class Links(NamedTuple):
    """One document's, with published documents only."""

    inline: list[tuple[int, int, int]]  # Start, end and target, in order.
    related: list[tuple[int, float]]  # Target and score, best first.
    incoming: list[tuple[int, bool]]  # Source and whether it links inline, best first.


@dataclass(frozen=True)
class Shard:
    """Documents of one language."""

    documents: Sequence[Document]
    links: Sequence[Links]
    originals: Mapping[int, Original]


@dataclass(frozen=True)
class DocumentPages:
    theme: Theme
    entries: Mapping[int, Entry]
    topics: Mapping[int, Topic]  # Each document's narrowest.
    graph: Graph
    terms: Terms
    lexicons: Mapping[str, Lexicon]

    def render(self, shard: Shard) -> tuple[list[File], list[search.Part], Array]:
        """The pages, the shard's share of the search index, and the hashes of its spellings."""
        texts = [(one.title, "\n".join(one.aliases), one.body) for one in shard.documents]
        usage = usage_of(texts, self.lexicons[shard.documents[0].language])
        ids = np.array([document.id for document in shard.documents])
        pages = list(self._pages(shard, usage, ids))
        return pages, search.parts_of(usage, ids), usage.vocabulary.word_hashes[2]

    def _pages(self, shard: Shard, usage: Usage, ids: Array) -> Iterator[File]:
        pairs = [(row, to) for row, links in enumerate(shard.links) for to, _ in links.related]
        rows, targets = np.array(pairs, np.int64).reshape(-1, 2).T
        words = iter(shared_words.between(self.terms, usage, rows, ids[rows], targets))
        entries = self.entries
        maps = inline_maps(
            self.graph,
            ids.tolist(),
            lambda one: entries[one].title,
            lambda one: addresses.ROOT_FROM_DOCUMENT + entries[one].address,
            self.theme.say.neighbourhood,
        )
        for document, links, drawn in zip(shard.documents, shard.links, maps, strict=True):
            related = [
                Related(entries[target], next(words), score >= _NEAR_DUPLICATE)
                for target, score in links.related
            ]
            yield self._page(document, links, related, drawn, shard.originals.get(document.id))

    def _page(
        self,
        document: Document,
        links: Links,
        related: list[Related],
        drawn: str,
        copy: Original | None,
    ) -> File:
        entries, entry = self.entries, self.entries[document.id]
        root = addresses.ROOT_FROM_DOCUMENT
        anchors = [
            prose.Anchor(start, end, root + entries[target].address, entries[target].title)
            for start, end, target in links.inline
        ]
        listed = {target for target, _ in links.related}
        sources = dict.fromkeys(
            one for one, inline in links.incoming if inline or one not in listed
        )
        host = addresses.host_of(document.url)
        return self.theme.page(
            "document.html",
            entry.address,
            entry.title,
            document=document,
            text=prose.as_html(document.body, anchors, document.title),
            topic=self.topics.get(document.id),
            map=Markup(drawn),
            related=related,
            backlinks=[entries[source] for source in list(sources)[:_MAX_BACKLINKS]],
            original=Original(document.url or "", host, host=host) if host else copy,
        )
