"""The list of files and records that could not be read or analysed."""

import logging

from indexer.sources.records import Problem
from indexer.stages.collections import Collection
from indexer.store.writer import Writer

_LOGGED = 20

log = logging.getLogger("indexer")


def update(writer: Writer, collection: Collection, problems: dict[str, Problem]) -> int:
    """Returns how many fail that did not fail before."""
    query = "SELECT key, message, fingerprint FROM problems WHERE collection_id = %s"
    before = {row[0]: Problem(*row) for row in writer.fetch(query, collection.id)}
    if mended := list(before.keys() - problems.keys()):
        writer.delete("problems", "collection_id = %s AND key = ANY(%s)", collection.id, mended)
    if differing := [problem for key, problem in problems.items() if problem != before.get(key)]:
        writer.execute(
            """INSERT INTO problems (collection_id, since, key, message, fingerprint)
               SELECT %s, now(), * FROM unnest(%s::text[], %s::text[], %s::bigint[])
               ON CONFLICT (collection_id, key) DO UPDATE
               SET message = excluded.message, fingerprint = excluded.fingerprint""",
            collection.id,
            *map(list, zip(*differing, strict=True)),
        )
    new = sorted(problems.keys() - before.keys())
    for key in new[:_LOGGED]:
        log.warning("%s in %s: %s", key, collection.name, problems[key].message)
    if len(new) > _LOGGED:
        log.warning("and %s more problems in %s", f"{len(new) - _LOGGED:,}", collection.name)
    return len(new)
