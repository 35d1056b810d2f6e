"""Which stages a run does, and which of them from scratch."""

from dataclasses import dataclass, replace
from typing import Self

from indexer.request import Request
from indexer.settings import STAGES, Settings
from indexer.stages.documents import Change
from indexer.store.state import State

# The share of the archive that may change before document frequencies are taken anew.
MAX_DRIFT = 0.1

_DERIVED = STAGES[1:]
# New frequencies change every score, and with the scores all that rests on them.
_RANKED = frozenset({"neighbours", "clusters", "links"})


@dataclass(frozen=True)
class Plan:
    stages: tuple[str, ...]  # After `documents`. Empty when there is nothing to do.
    later: tuple[str, ...]  # Past `--until`.
    redone: frozenset[str]
    state: State  # As it will be after the run.

    def redoes(self, stage: str) -> bool:
        return stage in self.redone

    def given(self, changed: int, size: int) -> Self:
        """The plan, once it is known how many of how many vectors have changed."""
        drift = self.state.changes_since_refresh + changed
        state = replace(self.state, changes_since_refresh=drift)
        redone = self.redone
        has_drifted = drift > MAX_DRIFT * state.documents_at_refresh
        if "neighbours" in self.stages and ("neighbours" in redone or has_drifted):
            redone |= _RANKED
            state = replace(state, changes_since_refresh=0, documents_at_refresh=size)
        bases = {s: b for s, b in state.bases.items() if s not in self.later or s not in redone}
        return replace(self, redone=redone, state=replace(state, bases=bases))


def plan(request: Request, state: State, settings: Settings, change: Change, lexicons: str) -> Plan:
    """`lexicons` names the versions of all that decides which terms a text has."""
    end = STAGES.index(request.until)
    reached, later = _DERIVED[:end], _DERIVED[end:]
    wanted = {stage: f"{settings.basis(stage)} {lexicons}" for stage in _DERIVED}
    redone = {stage for stage in _DERIVED if state.bases.get(stage) != wanted[stage]}
    has_changed = any(change.actions[action] for action in ("added", "changed", "removed"))
    is_first = has_changed and not state.totals.get("documents")
    if request.rebuild or is_first or "descriptors" in redone:
        redone = set(_DERIVED)
    is_due = change.arrived or change.departed or settings != state.settings or redone & {*reached}
    if change.arrived or change.departed:
        redone.update(later)

    bases = {stage: wanted[stage] for stage in _DERIVED if stage in reached or stage not in redone}
    state = replace(state, settings=settings, bases=bases, last_document_id=change.last_id)
    return Plan(reached if is_due else (), later, frozenset(redone), state)
