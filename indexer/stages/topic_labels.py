"""The rows of `clusters` for the topics. A night labels only those that have changed enough."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.clustering.communities import members_of
from indexer.clustering.labels import READ_IN_ALL
from indexer.clustering.topics import Topics
from indexer.ragged import Array
from indexer.stages.archive import Archive
from indexer.stages.excerpts import label_stored
from indexer.store.clusters import TOPICS
from indexer.store.queries import rows_query
from indexer.store.writer import Writer

# A topic that has grown or shrunk by this factor gets a new label.
_MAX_GROWTH = 1.5
_READ_PER_LABEL = 200


class Cluster(NamedTuple):
    """A row of `clusters`."""

    id: int
    method: str
    parent_id: int | None
    label: str
    key_terms: list[str]
    score: float | None
    labelled_size: int
    witnesses: list[int]


_TYPES = "int4", "text", "int4", "text", "text[]", "float4", "int4", "int4[]"
STORED = rows_query(f"SELECT {', '.join(Cluster._fields)} FROM clusters WHERE method = '{TOPICS}'")


def stored(writer: Writer) -> dict[int, Cluster]:
    return {row[0]: Cluster(*row) for row in writer.before.read(STORED)}


def update(
    writer: Writer,
    archive: Archive,
    topics: Topics,
    old: dict[int, Cluster],
    stop_terms: Sequence[str],
    redo: bool,
) -> None:
    members, parents = {}, {}
    for level, numbers in enumerate(topics.numbers):
        for number, rows in members_of(numbers).items():
            members[number] = rows[np.argsort(-topics.centralities[level, rows], kind="stable")]
            parents[number] = int(topics.numbers[0, rows[0]]) if level else None
    new = {} if redo else _still_valid(archive, topics, old, members)

    # By size and first member, since ids depend on history.
    families = {parents[number] for number in members if number not in new}
    concerned = [number for number in members if parents[number] in families]
    concerned.sort(key=lambda number: (-len(members[number]), members[number].min()))
    places = {number: place for place, number in enumerate(concerned)}
    ranks = {parent: rank for rank, parent in enumerate(dict.fromkeys(map(parents.get, concerned)))}
    labels = label_stored(
        writer.fetch,
        [archive.ids[members[number]] for number in concerned],
        [ranks[parents[number]] for number in concerned],
        archive.lexicon_of,
        stop_terms,
        kept={places[number]: new[number].label for number in concerned if number in new},
        budget=min(READ_IN_ALL, _READ_PER_LABEL * (len(members) - len(new))),
    )
    for number, (text, terms, witnesses) in zip(concerned, labels, strict=True):
        made = text, list(terms), None, len(members[number]), list(witnesses)
        new.setdefault(number, Cluster(number, TOPICS, parents[number], *made))

    writer.delete_ids("clusters", [n for n, row in old.items() if new.get(n) != row], "id")
    if written := [row for number, row in sorted(new.items()) if old.get(number) != row]:
        writer.insert_rows("clusters", _TYPES, written)


def forget(writer: Writer, ids: Array) -> None:
    """Blank the labels whose words may have left with these documents, until the stage runs."""
    writer.execute(
        """UPDATE clusters SET label = '', key_terms = '{}', witnesses = '{}', labelled_size = 0
           WHERE EXISTS (SELECT FROM generate_series(1, cardinality(witnesses), 2) place
                         WHERE witnesses[place : place + 1] <@ (%s::integer[] || 0))""",
        ids,
    )
    writer.execute(
        """UPDATE clusters SET witnesses = ARRAY(
               SELECT CASE WHEN witness = ANY(%s::integer[]) THEN 0 ELSE witness END
               FROM unnest(witnesses) WITH ORDINALITY w (witness, place) ORDER BY place)
           WHERE witnesses && %s::integer[]""",
        ids,
        ids,
    )


def _still_valid(
    archive: Archive, topics: Topics, old: dict[int, Cluster], members: dict[int, Array]
) -> dict[int, Cluster]:
    """The rows that keep their labels, less the witnesses that have left or changed."""
    living = [row for row in old.values() if row.id in members]
    counts = [len(row.witnesses) for row in living]
    witnesses = np.array([witness for row in living for witness in row.witnesses], np.int32)
    rows = archive.rows_of(witnesses)
    is_member = (topics.numbers[:, rows] == np.repeat([row.id for row in living], counts)).any(0)
    witnesses *= (rows >= 0) & is_member & ~archive.is_new[rows]
    return {
        row.id: row._replace(witnesses=own.tolist())
        for row, own in zip(living, np.split(witnesses, np.cumsum(counts, dtype=int)), strict=False)
        if own.reshape(-1, 2).any(axis=1).all()
        and row.labelled_size / _MAX_GROWTH < len(members[row.id]) < row.labelled_size * _MAX_GROWTH
    }
