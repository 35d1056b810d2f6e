"""The `clusters` stage: topics and subtopics, which stay as they are for as long as they can."""

import logging
from dataclasses import replace

import numpy as np

from indexer.clustering.succession import inherit
from indexer.clustering.topics import Topics, find_topics, measured, update_topics
from indexer.ragged import Array
from indexer.stages import topic_labels
from indexer.stages.archive import Archive
from indexer.stages.neighbours import Ranking
from indexer.store.clusters import NEW_IDS, TOPICS
from indexer.store.queries import array_query
from indexer.store.state import Grouping, State
from indexer.store.writer import Writer

# When this share of the archive has changed since it was grouped, it is grouped afresh.
MAX_TURNOVER = 0.5
# The latest arrivals, up to this share, may still leave their topics to form a new subject.
_RECENT_SHARE = 0.1

_IN_TOPIC = f"cluster_id IN (SELECT id FROM clusters WHERE method = '{TOPICS}')"
_MEMBERS = array_query(
    f"cluster_members WHERE {_IN_TOPIC}",
    cluster_id=np.int32,
    document_id=np.int32,
    centrality=np.float32,
)
READS = _MEMBERS, topic_labels.STORED

_NAMED = f"SELECT cluster_id, label FROM cluster_labels WHERE {_IN_TOPIC} ORDER BY 1"
_LEADS_NO_MORE = """NOT EXISTS (
    SELECT FROM indexer.documents WHERE id = document_id AND duplicate_of IS NULL)"""
_IS_EMPTY = "NOT EXISTS (SELECT FROM cluster_members WHERE cluster_id = id)"

log = logging.getLogger("indexer")


def update(writer: Writer, archive: Archive, ranking: Ranking, state: State, redo: bool) -> State:
    """`redo` renews centralities and labels. Whether to group afresh is decided here."""
    stored = topic_labels.stored(writer)
    old, gone = _stored(
        writer, archive, [number for number, one in stored.items() if one.parent_id]
    )
    named = dict(writer.before.fetch(_NAMED))
    first_free, count, last = max(stored, default=0) + 1, state.settings.topics, state.grouping
    grouping = replace(last, changes=last.changes + len(archive.changed_ids))
    # `--until` may have kept changes from this stage. They show as documents without a topic.
    unplaced = int(np.count_nonzero((old.numbers[0] < 0) & (ranking.lists.rows[:, 0] >= 0)))
    regroups = (
        bool(archive.is_new.all())
        or count != last.asked
        or max(grouping.changes, unplaced) > MAX_TURNOVER * last.documents
    )
    if not regroups:
        latest = np.sort(archive.ids)[-1 - int(_RECENT_SHARE * len(archive.ids))]
        is_recent = archive.ids > max(latest, last.last_document_id)
        new = update_topics(
            ranking.weighted, ranking.lists, old, archive.is_new, is_recent, first_free, count
        )
        regroups = bool(count) and _count(new) < last.found
    if regroups:
        new = find_topics(ranking.weighted, ranking.lists, count)
        if stored:
            numbers = inherit(new.numbers, old.numbers, named, first_free)
            new = measured(ranking.weighted, numbers) if named else replace(new, numbers=numbers)
        else:
            new = replace(new, numbers=np.where(new.numbers < 0, -1, new.numbers + first_free))
        grouping = Grouping(count, _count(new), len(archive.ids), state.last_document_id)
        if len(archive.ids) and grouping.found < count:
            log.warning("the documents allow only %d of the %d topics", grouping.found, count)
    elif redo:
        new = measured(ranking.weighted, new.numbers)

    new = _with_ids(writer, new, first_free)
    for number in named.keys() - set(np.unique(new.numbers).tolist() if named else ()):
        log.warning("the topic %r has lost all its documents", named[number])
    _store_members(writer, archive, old, new, gone)
    topic_labels.update(writer, archive, new, stored, state.settings.stop_terms, redo or regroups)
    _leave_other_methods(writer)
    return replace(state, grouping=grouping)


def forget(writer: Writer, ids: Array) -> None:
    writer.delete("cluster_members", f"document_id = ANY(%s::integer[]) AND {_IN_TOPIC}", ids)
    writer.delete("cluster_members", f"{_IN_TOPIC} AND {_LEADS_NO_MORE}")
    writer.delete("clusters", f"method = %s AND {_IS_EMPTY}", TOPICS)
    topic_labels.forget(writer, ids)
    _leave_other_methods(writer)


def _count(topics: Topics) -> int:
    return int(np.count_nonzero(np.unique(topics.numbers[0]) >= 0))


def _stored(writer: Writer, archive: Archive, subtopics: list[int]) -> tuple[Topics, Array]:
    """The stored memberships by row, and the members that have no row any more."""
    cluster_ids, members, centralities = writer.before.read(_MEMBERS)
    rows = archive.rows_of(members)
    stays = rows >= 0
    cells = np.isin(cluster_ids[stays], subtopics).astype(int), rows[stays]
    shape = 2, len(archive.ids)
    old = Topics(np.full(shape, -1), np.zeros(shape, np.float32))
    old.numbers[cells], old.centralities[cells] = cluster_ids[stays], centralities[stays]
    return old, members[~stays]


def _with_ids(writer: Writer, topics: Topics, first_free: int) -> Topics:
    """Numbers from `first_free` on are replaced by ids that no cluster has had."""
    numbers, is_new = topics.numbers.astype(np.int32), topics.numbers >= first_free
    distinct, places = np.unique(numbers[is_new], return_inverse=True)
    if len(distinct):
        numbers[is_new] = np.ravel(writer.fetch(NEW_IDS, len(distinct)))[places]
    return replace(topics, numbers=numbers)


def _store_members(writer: Writer, archive: Archive, old: Topics, new: Topics, gone: Array) -> None:
    differs = ((old.numbers != new.numbers) | (old.centralities != new.centralities)).any(axis=0)
    outdated = np.append(archive.ids[differs & (old.numbers[0] >= 0)], gone)
    if len(outdated):
        where = f"document_id = ANY(%s::integer[]) AND {_IN_TOPIC}"
        writer.delete("cluster_members", where, outdated)
    cells = np.nonzero(differs & (new.numbers >= 0))
    columns = {
        "cluster_id": new.numbers[cells],
        "document_id": archive.ids[cells[1]],
        "centrality": new.centralities[cells],
    }
    writer.insert("cluster_members", columns)
    writer.index("cluster_members")


def _leave_other_methods(writer: Writer) -> None:
    """Take out the removed documents. Not through `Writer.delete`: a run counts only the topics."""
    writer.execute(
        f"""WITH removed AS (DELETE FROM cluster_inputs
                             WHERE NOT EXISTS (SELECT FROM documents WHERE id = document_id)
                             RETURNING document_id)
            DELETE FROM cluster_members
            WHERE document_id = ANY(ARRAY(TABLE removed)) AND NOT {_IN_TOPIC}"""
    )
    writer.execute(f"DELETE FROM clusters WHERE method <> %s AND {_IS_EMPTY}", TOPICS)
