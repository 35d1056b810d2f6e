"""What can go wrong in a way the user can mend, and the exit code of each case."""


class IndexerError(Exception):
    """A failure whose message is one line: what is wrong, where, and what to do next."""

    exit_code = 1


class UsageError(IndexerError):
    """An argument or a setting is invalid, or names something the index does not hold."""

    exit_code = 2


class SourceError(IndexerError):
    """A source is missing or holds a bad record."""

    exit_code = 3


class DatabaseError(IndexerError):
    """The database cannot be started, reached or written, or refuses a statement."""

    exit_code = 4
