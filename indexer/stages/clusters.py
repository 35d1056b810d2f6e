"""The `clusters` stage: topics from the neighbour graph, with their labels."""

from dataclasses import replace

import numpy as np

from indexer.clustering.communities import communities, inherit_ids
from indexer.clustering.labels import key_terms, label
from indexer.ragged import Array, Lines
from indexer.stages.archive import Archive, positions_of
from indexer.stages.neighbours import Ranking
from indexer.store.state import State
from indexer.store.writer import ArrayQuery, Writer
from indexer.workers import Workers

METHOD = "topics"

_MEMBERS = ArrayQuery("cluster_members", cluster_id=np.int32, document_id=np.int32)
READS = (_MEMBERS.sql,)


def update(
    writer: Writer, archive: Archive, ranking: Ranking, state: State, redo: bool, workers: Workers
) -> State:
    last_id = state.last_cluster_id
    cluster_ids, members = writer.fetch_arrays(_MEMBERS)
    old = np.append(cluster_ids, np.int32(-1))[positions_of(archive.ids, members)]
    membership = communities(ranking.lists, np.where(archive.is_new | redo, -1, old))
    new = inherit_ids(membership, old, last_id)

    moved = new != old
    outdated = np.append(
        archive.ids[moved & (old >= 0)], np.setdiff1d(members, archive.ids, assume_unique=True)
    )
    writer.delete_ids("cluster_members", outdated)
    joins = moved & (new >= 0)
    writer.insert("cluster_members", {"cluster_id": new[joins], "document_id": archive.ids[joins]})
    writer.index("cluster_members")
    _store_clusters(writer, archive, ranking, new)
    return replace(state, last_cluster_id=int(new.max(initial=last_id)))


def forget(writer: Writer, ids: Array) -> None:
    writer.delete_ids("cluster_members", ids)
    writer.delete("clusters", "NOT EXISTS (SELECT FROM cluster_members WHERE cluster_id = id)")


def _store_clusters(writer: Writer, archive: Archive, ranking: Ranking, membership: Array) -> None:
    terms = key_terms(
        ranking.weighted, ranking.frequencies, archive.term_ids, membership, archive.tie_breakers
    )
    query = "SELECT term_id, spelling FROM commonest_spellings WHERE term_id = ANY(%s::bigint[])"
    spellings = dict(writer.fetch(query, [term for best in terms.values() for term in best]))
    ids = np.unique(membership[membership >= 0])
    labels = [label([spellings[term] for term in terms[cluster]]) for cluster in ids.tolist()]
    writer.replace("clusters", {"id": ids, "label": Lines.of(labels), "method": METHOD})
