"""Find the related documents in an archive, and keep them in PostgreSQL."""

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
lazy from indexer.index import Index
lazy from indexer.memory import Graph, relate
lazy from indexer.methods.options import Clustering
lazy from indexer.methods.snippets import cluster_snippets, overlap_snippets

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
