"""The nightly run."""

from functools import cache, partial
from typing import Any

import numpy as np

from indexer.ragged import joined
from indexer.request import Request
from indexer.stages import (
    analysis,
    clusters,
    descriptors,
    documents,
    duplicates,
    edges,
    links,
    mentions,
    neighbours,
)
from indexer.stages.clock import Clock
from indexer.stages.documents import Change
from indexer.stages.plan import plan
from indexer.store import lexicons
from indexer.store.queries import Query
from indexer.store.state import State
from indexer.store.writer import Writer

_READS: tuple[Query[Any], ...] = (
    *descriptors.READS,
    *mentions.READS,
    *neighbours.READS,
    *clusters.READS,
)
_FORGET = {
    "descriptors": descriptors.forget,
    "edges": edges.forget,
    "neighbours": neighbours.forget,
    "clusters": clusters.forget,
    "links": links.forget,
}


def run_stages(
    writer: Writer, request: Request, state: State, clock: Clock
) -> tuple[Change, State]:
    settings = request.applied_to(state.settings)
    with clock.stage("documents") as workers:
        # As soon as a change is likely, PostgreSQL starts on what the later stages will read.
        # A rebuild has no use for the stored vectors and lists.
        read_ahead = cache(partial(writer.before.prefetch, *(() if request.rebuild else _READS)))
        change = documents.update(writer, request, state.last_document_id, read_ahead, workers)
        if request.until == "documents" and state.totals.get("postings"):
            analysis.count_spellings(writer, change, workers)
    todo = plan(request, state, settings, change, lexicons.versions(writer))

    if "descriptors" in todo.stages:
        with clock.stage("descriptors") as workers:
            archive = descriptors.update(
                writer, change, settings, todo.redoes("descriptors"), workers
            )
        todo = todo.given(len(archive.changed_ids), len(archive.ids))
    state = todo.state
    if "edges" in todo.stages:
        with clock.stage("edges") as workers, writer.unhurried():
            edges.update(writer, archive, settings.min_sim2, todo.redoes("edges"), workers)
    if "neighbours" in todo.stages:
        with clock.stage("neighbours") as workers:
            frozen_size = None if todo.redoes("neighbours") else state.documents_at_refresh
            ranking = neighbours.update(writer, archive, settings.neighbours, frozen_size, workers)
    if "clusters" in todo.stages:
        with clock.stage("clusters"):
            state = clusters.update(writer, archive, ranking, state, todo.redoes("clusters"))
    if "links" in todo.stages:
        with clock.stage("links") as workers:
            links.update(writer, archive, ranking, settings, todo.redoes("links"), workers)

    if todo.later:
        writer.wait()
        # The stages that are left behind must not go on showing a text that has gone or a copy.
        gone = joined([shard.ids for shard in change.departed], np.int32)
        gone = np.union1d(gone, duplicates.stored(writer)) if todo.stages else gone
        for stage in todo.later if len(gone) else ():
            _FORGET[stage](writer, gone)
    return change, state
