"""What a run is asked to do, and what it reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from indexer.settings import STAGES, Blocking, Settings

DETECT = "auto"
STDIN = "-"

# Called with a stage, how much of it is done, and how much there is in all, if that is known.
Progress = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Removal:
    """Documents to remove by key, or with no keys the whole collection."""

    keys: tuple[str, ...]
    collection: str | None


@dataclass(frozen=True)
class Request:
    """None leaves an option as the collection, or the index, remembers it."""

    db: str = field(repr=False)  # As it was given, so perhaps with a password, like `source_db`.
    source_db: str | None = field(default=None, repr=False)
    sources: tuple[Path, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # Fields of `sources.Options`.
    collection: str | None = None
    language: str | None = None
    append: bool | None = None
    allow_removal: bool = False
    removal: Removal | None = None  # Takes the place of syncing.
    syncs: bool = True  # False leaves the documents as they are.
    rebuild: bool = False
    until: str = STAGES[-1]
    preset: str | None = None
    settings: Mapping[str, float | Blocking | None] = field(default_factory=dict)
    stop_terms: tuple[str, ...] = ()
    unstop_terms: tuple[str, ...] = ()
    threads: int | None = None
    scheduler: str | None = None
    shard_size: int = 2048

    def applied_to(self, stored: Settings) -> Settings:
        settings = stored.changed(self.preset, **self.settings)
        return settings.stopping(self.stop_terms, self.unstop_terms)


@dataclass(frozen=True)
class Summary:
    """A run's row in the `runs` view. From `documents` on, the counts are totals."""

    database: str
    id: int
    added: int
    changed: int
    removed: int
    documents: int
    postings: int
    edges: int
    clusters: int
    links: int
    problems: int
    new_problems: int
    seconds: dict[str, float]
