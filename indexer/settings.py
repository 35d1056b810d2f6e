"""The method's thresholds, the stages, and which stage depends on which threshold."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

from indexer.errors import UsageError

STAGES = ("documents", "descriptors", "edges", "neighbours", "clusters", "links")


class Block(NamedTuple):
    kind: str  # anchor or target
    value: str  # The words in lower case, or the document's key.
    collection: str = ""


@dataclass(frozen=True)
class Blocking:
    """A change to the blocks. Made under the run's lock, it cannot undo someone else's."""

    added: frozenset[Block]
    dropped: frozenset[Block]


@dataclass(frozen=True)
class Settings:
    """Stored with the index. A run keeps them unless it is given others."""

    min_class: int = 10
    min_count: int = 3
    min_sim2: int = 4
    ceiling: int = 1000  # 0: every term is productive
    boilerplate: int = 10  # A passage in this many documents is ignored. 0: none is.
    duplicates: bool = True  # Whether equal texts are grouped.
    stop_terms: tuple[str, ...] = ()
    neighbours: int = 20
    topics: int = 0  # How many at the top level. 0: as many as the archive shows.
    min_link_score: float = 0.1
    blocks: tuple[Block, ...] = ()

    def changed(self, preset: str | None = None, **values: float | Blocking | None) -> Self:
        """These settings, or the preset's, with the values that are not None put in."""
        if preset is not None and preset not in PRESETS:
            raise UsageError(f"unknown preset {preset!r}; choose {' or '.join(PRESETS)}")
        given: dict[str, Any] = {}
        if preset:
            given = asdict(PRESETS[preset]) | {"stop_terms": self.stop_terms, "blocks": self.blocks}
        for name, value in values.items():
            if isinstance(value, Blocking):
                given["blocks"] = tuple(sorted({*self.blocks, *value.added} - value.dropped))
                continue
            if name not in _RANGES:
                raise UsageError(f"unknown setting {name!r}; choose from {', '.join(_RANGES)}")
            if value is None:
                continue
            low, high = _RANGES[name]
            kind = type(low)
            if not isinstance(value, (int, kind)) or not low <= value <= high:
                number = "number" if kind is float else "whole number"
                allowed = "True or False" if kind is bool else f"a {number} from {low} to {high}"
                raise UsageError(f"{name} must be {allowed}, not {value!r}")
            if name == "boilerplate" and value == 1:
                raise UsageError("boilerplate must be 0 (off), or 2 or more")
            given[name] = kind(value)
        return replace(self, **given)

    def stopping(self, added: Iterable[str], dropped: Iterable[str]) -> Self:
        words = {*self.stop_terms, *map(str.lower, added)} - {*map(str.lower, dropped)}
        return replace(self, stop_terms=tuple(sorted(words)))

    def basis(self, stage: str) -> str:
        """The settings that the stage's rows depend on. When they change, it is done again."""
        return json.dumps({name: getattr(self, name) for name in _ANALYSIS + _DEPENDS_ON[stage]})


PRESETS = {"default": Settings(), "paper": Settings(ceiling=0, boilerplate=0, duplicates=False)}

_RANGES: dict[str, tuple[float, float]] = {
    "min_class": (1, 40),
    "min_count": (1, 10**9),
    "min_sim2": (1, 10**6),
    "ceiling": (0, 10**9),
    "boilerplate": (0, 10**9),
    "duplicates": (False, True),
    "neighbours": (1, 200),
    "topics": (0, 1000),
    "min_link_score": (0.0, 1.0),
}

_ANALYSIS = ("min_class", "min_count", "boilerplate", "duplicates", "stop_terms")
_DEPENDS_ON: dict[str, tuple[str, ...]] = {
    "descriptors": (),
    "edges": ("ceiling", "min_sim2"),
    "neighbours": ("neighbours",),
    "clusters": ("neighbours", "topics"),
    "links": ("neighbours", "min_link_score", "blocks"),
}
