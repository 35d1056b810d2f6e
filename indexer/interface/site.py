"""Publishing the site from Python."""

from indexer.session import Session


class Site(Session):
    pass
