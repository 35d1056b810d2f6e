"""Show the night's new and changed documents to the filters. See `store/sql/filters.sql`."""

import numpy as np

from indexer.ragged import joined
from indexer.stages.documents import Change
from indexer.store.writer import Writer


def update(writer: Writer, change: Change, run_id: int, is_ranked: bool) -> None:
    """Unless the ranking is up to date, the documents wait for a run that brings it there."""
    if change.arrived and writer.fetch("SELECT 1 FROM filters LIMIT 1"):
        ids = joined([shard.ids for shard in change.arrived], np.int32)
        writer.execute(
            "INSERT INTO unfiltered SELECT unnest(%s::integer[]) ON CONFLICT DO NOTHING", ids
        )
    if is_ranked:
        writer.execute("SELECT match_filters(%s)", run_id)
    # Last, because whoever changes one of these rows meanwhile has to wait for the commit.
    if change.departed:
        writer.execute("SELECT forget_removed()")
