"""Listing and naming clusters from Python."""

from indexer.session import Session


class Topics(Session):
    pass
