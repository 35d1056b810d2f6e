"""Edges and neighbours of texts in memory, by the steps of a first run and without a database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from indexer.arguments import count, texts
from indexer.methods.given import built_in_lexicon, parsed, with_languages
from indexer.ragged import Array, Ragged, joined
from indexer.settings import Settings
from indexer.similarity.descriptors import descriptors_of, productive_terms
from indexer.similarity.edges import SIM1, find_edges
from indexer.similarity.mentions import Mentions
from indexer.similarity.neighbours import rank_neighbours
from indexer.similarity.postings import build_index
from indexer.similarity.templates import template_marks
from indexer.similarity.vectors import Vectors
from indexer.similarity.weights import weigh_afresh
from indexer.sources.options import Options
from indexer.stages import duplicates, mentions
from indexer.stages.analysis import Text, resolved
from indexer.stages.archive import positions_of
from indexer.stages.descriptors import put_together
from indexer.stages.documents import Shard, shards
from indexer.text.boilerplate import body_passages, find_boilerplate
from indexer.workers import Workers, started


@dataclass(frozen=True)
class Graph:
    """Documents are positions in `keys`, which is the order in which they were given."""

    keys: list[str]
    leaders: Array  # Per document the one that stands for its text: itself, unless it is a copy.
    edges: Array  # A row per edge: the lower document, the higher, sim1, sim2, sim2_weighted.
    neighbours: Array  # A row per document, best first, padded with -1,
    scores: Array  # and with 0.


def relate(
    documents: Iterable[str | Mapping[str, Any]],
    language: str | None = None,
    *,
    preset: str | None = None,
    stop_terms: Iterable[str] = (),
    threads: int | None = None,
    **changed: float | None,
) -> Graph:
    """For strings, or records as in JSON Lines. The settings are those of `Index.run`."""
    settings = Settings().changed(preset, **changed).stopping(texts(stop_terms), ())
    with started(None if threads is None else count("threads", threads)) as workers:
        keys: list[str] = []
        digests: list[int] = []
        read: list[Shard] = []
        for batch in with_languages(parsed(documents, Options()), language):
            read += shards(dict(enumerate(batch, len(keys))), workers)
            keys += [one.key for one in batch]
            digests += map(duplicates.digest, batch)
        by_key = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int32)
        leaders = np.empty_like(by_key)
        equal = duplicates.leaders(np.array(digests, np.int64)[by_key], settings.duplicates)
        leaders[by_key] = by_key[equal]
        ids = by_key[leaders[by_key] == by_key]

        analysed, vectors, term_count = _analysed(ids, read, settings, workers)
        descriptors = descriptors_of(vectors)
        productive = productive_terms(descriptors, term_count, settings.ceiling)
        blocks = find_edges(
            descriptors, productive, np.arange(len(ids)), settings.min_sim2, workers
        )
        edges = np.concatenate([np.empty((0, 5), np.int32), *blocks])
        edges[:, :SIM1] = np.sort(ids[edges[:, :SIM1]], axis=1)

        weighted = weigh_afresh(vectors, term_count)
        ties = np.array([xxh3_64_intdigest(keys[one].encode()) for one in ids.tolist()], np.uint64)
        index = build_index(weighted, ties, workers.executor.map)
        found = mentions.mentions_in(analysed, mentions.titles_in(analysed, ids), ids, workers)
        sources, targets = positions_of(found.sources, ids), positions_of(found.targets, ids)
        mentioned = Mentions(sources, targets, found.strengths)
        lists = rank_neighbours(index, mentioned, settings.neighbours, workers)
    rows = positions_of(leaders, ids)
    return Graph(keys, leaders, edges, np.append(ids, -1)[lists.rows[rows]], lists.scores[rows])


def _analysed(
    ids: Array, read: list[Shard], settings: Settings, workers: Workers
) -> tuple[list[Text], Vectors, int]:
    """The texts, the vectors of these documents, and the number of terms."""
    passages = Ragged.join([body_passages(shard.words.result()) for shard in read], np.int64)
    rows = positions_of(ids, joined([shard.ids for shard in read], np.int32))
    boilerplate = find_boilerplate(passages.take(rows), settings.boilerplate)
    analysed = []
    for language in sorted({shard.language for shard in read}):
        own, lexicon = [one for one in read if one.language == language], built_in_lexicon(language)
        analysed += resolved(own, lexicon, boilerplate.frequent, settings.stop_terms)
    vectors, term_ids = put_together(ids, [], analysed, settings, workers)
    marks = template_marks(vectors, term_ids, boilerplate.families, settings.boilerplate)
    return analysed, replace(vectors, marks=marks), len(term_ids)
