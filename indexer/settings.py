"""The method's thresholds, the stages, and which stage depends on which threshold."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from indexer.errors import UsageError

STAGES = ("documents", "descriptors", "edges", "neighbours", "clusters", "links")


@dataclass(frozen=True)
class Settings:
    """Stored with the index. A run keeps them unless it is given others."""

    min_class: int = 10
    min_count: int = 3
    min_sim2: int = 4
    ceiling: int = 1000  # 0: every term is productive
    neighbours: int = 20
    min_link_score: float = 0.1

    def changed(self, preset: str | None = None, **values: float | None) -> Self:
        """These settings, or the preset's, with the values that are not None put in."""
        if preset is not None and preset not in PRESETS:
            raise UsageError(f"unknown preset {preset!r}; choose {' or '.join(PRESETS)}")
        given: dict[str, Any] = asdict(PRESETS[preset]) if preset else {}
        for name, value in values.items():
            if name not in _RANGES:
                raise UsageError(f"unknown setting {name!r}; choose from {', '.join(_RANGES)}")
            if value is None:
                continue
            low, high = _RANGES[name]
            kind = type(low)
            if not isinstance(value, int | kind) or not low <= value <= high:
                number = "whole number" if kind is int else "number"
                raise UsageError(f"{name} must be a {number} from {low} to {high}, not {value}")
            given[name] = value
        return replace(self, **given)

    def basis(self, stage: str) -> dict[str, Any]:
        """The settings that the stage's rows depend on. When they change, it is done again."""
        return {name: getattr(self, name) for name in _DEPENDS_ON[stage]}


PRESETS = {"default": Settings(), "paper": Settings(ceiling=0)}

_RANGES: dict[str, tuple[float, float]] = {
    "min_class": (1, 40),
    "min_count": (1, 10**9),
    "min_sim2": (1, 10**6),
    "ceiling": (0, 10**9),
    "neighbours": (1, 200),
    "min_link_score": (0.0, 1.0),
}

_DEPENDS_ON = {
    "descriptors": ("min_class", "min_count", "ceiling"),
    "edges": ("min_class", "min_count", "ceiling", "min_sim2"),
    "neighbours": ("neighbours",),
    "clusters": ("neighbours",),
    "links": ("neighbours", "min_link_score"),
}
