"""The `clusters` stage: topics from the neighbour graph, with their labels."""

from functools import cache, partial

import numpy as np

from indexer.clustering.communities import communities, inherit_ids
from indexer.clustering.labels import label_groups
from indexer.ragged import Array
from indexer.stages.archive import Archive, positions_of
from indexer.stages.excerpts import read_excerpts
from indexer.stages.neighbours import Ranking
from indexer.store import lexicons
from indexer.store.clusters import NEW_IDS, TOPICS
from indexer.store.state import State
from indexer.store.writer import ArrayQuery, Writer
from indexer.workers import Workers

_IN_TOPIC = f"cluster_id IN (SELECT id FROM clusters WHERE method = '{TOPICS}')"
_MEMBERS = ArrayQuery(
    f"cluster_members WHERE {_IN_TOPIC}", cluster_id=np.int32, document_id=np.int32
)
READS = (_MEMBERS.sql,)

_LEADS_NO_MORE = """document_id = ANY(%s::integer[]) AND NOT EXISTS (
    SELECT FROM indexer.documents WHERE id = document_id AND duplicate_of IS NULL)"""
_IS_EMPTY = "NOT EXISTS (SELECT FROM cluster_members WHERE cluster_id = id)"


def update(
    writer: Writer, archive: Archive, ranking: Ranking, state: State, redo: bool, workers: Workers
) -> State:
    cluster_ids, members = writer.fetch_arrays(_MEMBERS)
    old = np.append(cluster_ids, np.int32(-1))[positions_of(archive.ids, members)]
    membership = communities(ranking.lists, np.where(archive.is_new | redo, -1, old))
    last = int(old.max(initial=0))
    new = inherit_ids(membership, old, last)
    fresh = np.ravel(writer.fetch(NEW_IDS, int(new.max(initial=last)) - last)).astype(np.int32)
    new[new > last] = fresh[new[new > last] - last - 1]
    joins = new >= 0
    columns = {
        "cluster_id": new[joins],
        "document_id": archive.ids[joins],
        "centrality": ranking.lists.scores.mean(axis=1)[joins],
    }
    writer.replace("cluster_members", columns, _IN_TOPIC)
    writer.index("cluster_members")
    ids = np.unique(new[joins]).tolist()
    labels = label_groups(
        [archive.ids[new == number] for number in ids],
        [0] * len(ids),
        partial(read_excerpts, writer.fetch),
        cache(partial(lexicons.load, writer)),
        state.settings.stop_terms,
    )
    writer.delete("clusters", "method = %s", TOPICS)
    rows = [
        (number, TOPICS, None, label.text, list(label.key_terms), None, None, None)
        for number, label in zip(ids, labels, strict=True)
    ]
    types = "int4", "text", "int4", "text", "text[]", "float4", "int4", "int4[]"
    writer.insert_rows("clusters", types, rows)
    _leave_other_methods(writer, np.setdiff1d(archive.changed_ids, archive.ids))
    return state


def forget(writer: Writer, ids: Array) -> None:
    writer.delete("cluster_members", f"document_id = ANY(%s::integer[]) AND {_IN_TOPIC}", ids)
    writer.delete("clusters", f"method = %s AND {_IS_EMPTY}", TOPICS)
    _leave_other_methods(writer, ids)


def _leave_other_methods(writer: Writer, ids: Array) -> None:
    """Not through `Writer.delete`: a run counts only the topics."""
    if len(ids):
        for table in "cluster_members", "unassigned":
            writer.execute(f"DELETE FROM {table} WHERE {_LEADS_NO_MORE}", ids)
        writer.execute(f"DELETE FROM clusters WHERE method <> %s AND {_IS_EMPTY}", TOPICS)
