"""Which stages a run does, and which of them from scratch."""

from dataclasses import dataclass, replace

from indexer.request import Request
from indexer.settings import STAGES, Settings
from indexer.stages.documents import Change
from indexer.stages.neighbours import MAX_DRIFT
from indexer.store.state import State
from indexer.text.lexicon import built_in_version

# New frequencies change every score, and with the scores all that rests on them.
_RANKED = ("neighbours", "clusters", "links")


@dataclass(frozen=True)
class Plan:
    stages: tuple[str, ...]  # After `documents`. Empty when there is nothing to do.
    redone: frozenset[str]
    left_behind: tuple[str, ...]  # Past `--until` though their input changed.
    state: State  # As it will be after the run.


def plan(request: Request, state: State, settings: Settings, change: Change, size: int) -> Plan:
    """`size` is the number of documents, with the change."""
    end = STAGES.index(request.until) + 1
    reached, later = STAGES[1:end], STAGES[end:]
    bases = {stage: settings.basis(stage) | {"lexicon": built_in_version()} for stage in reached}
    changes = len(change.ids)
    redone = {stage for stage in reached if state.bases.get(stage) != bases[stage]}
    if request.rebuild or (changes and not state.totals.get("documents")):
        redone = set(reached)

    drift = state.changes_since_refresh + changes
    if "neighbours" in reached and drift > MAX_DRIFT * state.documents_at_refresh:
        redone.add("neighbours")
    if "neighbours" in redone:
        redone.update(_RANKED)
        state = replace(state, documents_at_refresh=size)
        drift = 0

    left_behind = tuple(stage for stage in later if changes or stage in redone)
    bases = {name: basis for name, basis in state.bases.items() if name not in left_behind} | bases
    if "descriptors" in redone and "edges" in later:
        bases.pop("edges", None)
    return Plan(
        reached if changes or redone else (),
        frozenset(redone),
        left_behind,
        replace(
            state,
            settings=settings,
            bases=bases,
            last_document_id=change.last_id,
            changes_since_refresh=drift,
        ),
    )
