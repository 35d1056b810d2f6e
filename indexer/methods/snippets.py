"""Clustering and comparing texts that are in no index. Nothing here needs a database."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Unpack

import numpy as np

from indexer import arguments
from indexer.clustering.labels import Excerpt
from indexer.errors import UsageError
from indexer.methods import options, running
from indexer.methods.documents import MAX_TEXT_BYTES, Documents, refuse_beyond
from indexer.methods.files import read_snippets
from indexer.methods.given import built_in_lexicon, parsed, with_languages
from indexer.methods.options import Clustering, MethodArguments, TreeArguments
from indexer.methods.overlap import overlaps
from indexer.ragged import Array, Ragged, joined
from indexer.settings import Settings
from indexer.similarity.descriptors import describe
from indexer.similarity.vectors import Part
from indexer.sources.options import Options
from indexer.sources.records import Document
from indexer.store.clusters import TOPICS
from indexer.text.lexicon import Lexicon
from indexer.text.vocabulary import resolve

Source = arguments.Location | Iterable[str | Mapping[str, Any]]


def cluster_snippets(
    snippets: Source,
    method: str = TOPICS,
    *,
    language: str | None = None,
    fields: Mapping[str, str] | None = None,
    input_format: str | None = None,
    **given: Unpack[MethodArguments],
) -> Clustering:
    """Cluster strings, records with `id`, `title` and `text`, or the snippets in a file.

    A cluster's `document_ids` are positions among the snippets, from 0. So are missing keys.
    """
    chosen = options.of_method(method, given)
    texts = Snippets(snippets, language, fields, input_format)
    clusters = running.cluster(texts, chosen)
    rows = [
        {
            "id": number,
            "parent_id": None if cluster.parent is None else cluster.parent + 1,
            "label": cluster.label,
            "size": len(members),
            "score": cluster.score,
            "key_terms": list(cluster.key_terms),
            "keys": [texts.keys[row] for row in members],
            "document_ids": members,
        }
        for number, cluster in enumerate(clusters, 1)
        for members in [cluster.members.tolist()]
    ]
    placed = joined([one.members for one in clusters], np.int64)
    left_out = np.flatnonzero(np.bincount(placed, minlength=len(texts)) == 0)
    return Clustering(method, rows, [texts.keys[row] for row in left_out])


def overlap_snippets(
    snippets: Source,
    keys: Iterable[arguments.Key] = (),
    *,
    language: str | None = None,
    fields: Mapping[str, str] | None = None,
    input_format: str | None = None,
    **given: Unpack[TreeArguments],
) -> list[dict[str, Any]]:
    """The suffix-tree similarity of each pair of `keys`, or of all snippets, in the tree of all."""
    chosen = options.of_overlap(given)
    texts = Snippets(snippets, language, fields, input_format)
    rows = {key: row for row, key in enumerate(texts.keys)}
    wanted = dict.fromkeys(arguments.strings(keys)) or rows
    for key in sorted(wanted.keys() - rows.keys()):
        raise UsageError(f"there is no snippet with the key {key[:200]!r}")
    return overlaps(texts, {rows[key]: {"key": key} for key in wanted}, chosen)


class Snippets(Documents):
    settings = Settings()

    def __init__(
        self,
        source: Source,
        language: str | None,
        fields: Mapping[str, str] | None,
        input_format: str | None,
    ) -> None:
        reading = arguments.source_options({"fields": fields, "input_format": input_format})
        if isinstance(source, str | os.PathLike):
            read = read_snippets(source, reading)
        else:
            read = parsed(source, Options(**reading))
        documents = list(chain.from_iterable(with_languages(_limited(read), language)))
        self._documents, self.keys = documents, [one.key for one in documents]
        self.sizes = np.array([len(one.body) + len(one.title) for one in documents], np.int64)

    def read(self, rows: Array) -> Sequence[Document]:
        return [self._documents[row] for row in rows]

    def excerpts(self, rows: list[int]) -> Sequence[Excerpt]:
        documents = (self._documents[row] for row in rows)
        return [Excerpt(one.title, one.body.decode(), str(one.language)) for one in documents]

    def lexicon(self, language: str) -> Lexicon:
        return built_in_lexicon(language)

    def parts(self) -> list[Part]:
        parts = []
        for batch in self.batches():
            vocabulary = resolve([batch.words], self.lexicon(batch.language))
            terms, text = vocabulary.terms, vocabulary.spelling_terms[vocabulary.running_text(0)]
            stopped = np.zeros(len(terms.ids), bool)
            vectors = describe(Ragged(batch.words.offsets, text), terms, stopped, self.settings)
            parts.append(Part(batch.rows, vectors, terms.ids))
        return parts


def _limited(documents: Iterator[Document]) -> Iterator[Document]:
    size = 0
    for one in documents:
        refuse_beyond(size := size + len(one.body), MAX_TEXT_BYTES, "bytes")
        yield one
