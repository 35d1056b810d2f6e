"""Clustering on demand from Python."""

from indexer.session import Session


class Methods(Session):
    pass
