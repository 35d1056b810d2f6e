"""Find the related documents in an archive, and keep them in PostgreSQL."""

from typing import TYPE_CHECKING, Any

from indexer.errors import (
    BusyError,
    DatabaseError,
    IndexerError,
    RemovalError,
    SchedulerError,
    SourceError,
    UsageError,
)
from indexer.request import Summary

if TYPE_CHECKING:
    from indexer.index import Index

__all__ = [
    "BusyError",
    "DatabaseError",
    "Index",
    "IndexerError",
    "RemovalError",
    "SchedulerError",
    "SourceError",
    "Summary",
    "UsageError",
]


def __getattr__(name: str) -> Any:
    """Import the database driver on first use, so that `indexer --help` does without it."""
    if name == "Index":
        from indexer.index import Index

        return Index
    raise AttributeError(f"module 'indexer' has no attribute {name!r}")
