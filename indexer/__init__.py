"""Find the related documents in an archive, and keep them in PostgreSQL."""

from importlib import import_module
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
    from indexer.memory import Graph, relate
    from indexer.methods.options import Clustering
    from indexer.methods.snippets import cluster_snippets, overlap_snippets

__all__ = [
    "BusyError",
    "Clustering",
    "DatabaseError",
    "Graph",
    "Index",
    "IndexerError",
    "RemovalError",
    "SchedulerError",
    "SourceError",
    "Summary",
    "UsageError",
    "cluster_snippets",
    "overlap_snippets",
    "relate",
]

_LAZY = {
    "Index": "index",
    "Graph": "memory",
    "relate": "memory",
    "Clustering": "methods.options",
    "cluster_snippets": "methods.snippets",
    "overlap_snippets": "methods.snippets",
}


def __getattr__(name: str) -> Any:
    """Import the database driver and NumPy on first use: `indexer --help` does without them."""
    if name in _LAZY:
        return getattr(import_module(f"indexer.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'indexer' has no attribute {name!r}")
