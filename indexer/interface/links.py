"""Listing and blocking links from Python."""

from indexer.session import Session


class Links(Session):
    pass
