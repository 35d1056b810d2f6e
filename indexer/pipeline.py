"""The nightly run."""

from dataclasses import replace

from indexer.request import Request
from indexer.stages import clusters, descriptors, documents, edges, links, neighbours
from indexer.stages.clock import Clock
from indexer.stages.documents import Change
from indexer.stages.plan import plan
from indexer.store.state import State
from indexer.store.writer import Writer

_DERIVED = {
    "descriptors": descriptors,
    "edges": edges,
    "neighbours": neighbours,
    "clusters": clusters,
    "links": links,
}


def run_stages(
    writer: Writer, request: Request, state: State, clock: Clock
) -> tuple[Change, State]:
    settings = state.settings.changed(request.preset, **request.settings)
    with clock.stage("documents") as workers:
        change = documents.update(writer, request, state.last_document_id, workers)
    size = state.totals.get("documents", 0) + change.actions["added"] - change.actions["removed"]
    todo = plan(request, state, settings, change, size)
    state, redone = todo.state, todo.redone

    if "descriptors" in todo.stages:
        with clock.stage("descriptors") as workers:
            archive = descriptors.update(writer, change, settings, "descriptors" in redone, workers)
    if "edges" in todo.stages:
        with clock.stage("edges") as workers:
            edges.update(writer, archive, settings.min_sim2, "edges" in redone, workers)
    if "neighbours" in todo.stages:
        with clock.stage("neighbours") as workers:
            frozen_size = None if "neighbours" in redone else state.documents_at_refresh
            ranking = neighbours.update(writer, archive, settings.neighbours, frozen_size, workers)
    if "clusters" in todo.stages:
        with clock.stage("clusters"):
            last_id = state.last_cluster_id
            last_id = clusters.update(writer, archive, ranking, last_id, "clusters" in redone)
            state = replace(state, last_cluster_id=last_id)
    if "links" in todo.stages:
        with clock.stage("links"):
            links.update(writer, archive, ranking, settings.min_link_score, "links" in redone)

    for stage in todo.left_behind if change.departed else ():
        _DERIVED[stage].forget(writer, change.ids)
    return change, state
