"""Maps and statistics from Python."""

from indexer.session import Session


class Graphs(Session):
    pass
