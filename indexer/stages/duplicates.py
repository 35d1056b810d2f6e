"""Group equal texts. Only a group's leader, the one with the smallest key, is analysed."""

from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64

from indexer.hashing import number
from indexer.ragged import Array
from indexer.sources.records import Document
from indexer.store.queries import array_query
from indexer.store.writer import Writer

# Below this size a body ("No description.") says less than the title, which must then agree too.
MIN_BODY_BYTES = 80

IN_KEY_ORDER = array_query(
    """(SELECT d.id, d.digest, hashtextextended(d.key, 0) AS tie_breaker
        FROM documents d JOIN collections c ON c.id = d.collection_id
        ORDER BY d.key, c.name) AS in_key_order""",
    id=np.int32,
    digest=np.int64,
    tie_breaker=np.int64,
)


@dataclass(frozen=True)
class Groups:
    all_ids: Array
    leaders: Array  # In order of key.
    tie_breakers: Array  # Per leader.


def digest(document: Document) -> int:
    """Equal for equal texts. 0 stands for no text, which is nobody's copy."""
    body = document.body.strip()
    hasher = xxh3_64(body)
    if len(body) < MIN_BODY_BYTES:
        hasher.update(b"\0" + document.title.encode())
    return hasher.intdigest() >> 1 if body else 0


def leaders(digests: Array, is_enabled: bool) -> Array:
    """For each text the position of the first that is equal to it."""
    numbers, firsts = number(digests)
    return np.where((digests != 0) & is_enabled, firsts[numbers], np.arange(len(digests)))


def update(writer: Writer, is_enabled: bool) -> Groups:
    ids, digests, tie_breakers = writer.read(IN_KEY_ORDER)
    leader_ids = ids[leaders(digests, is_enabled)]
    is_copy = leader_ids != ids
    writer.replace("copies", {"document_id": ids[is_copy], "leader_id": leader_ids[is_copy]})
    writer.index("copies")
    return Groups(ids, ids[~is_copy], tie_breakers[~is_copy])


def stored(writer: Writer) -> Array:
    """The ids of the copies."""
    return writer.read(array_query("copies", document_id=np.int32))[0]


def forget(writer: Writer, ids: Array) -> None:
    for column in "document_id", "leader_id":
        writer.delete_ids("copies", ids, column)
