"""Linking an archive in place from Python."""

from indexer.session import Session


class Splicing(Session):
    pass
