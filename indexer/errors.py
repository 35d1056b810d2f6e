"""What can go wrong in a way the user can mend, and the exit code of each case."""


class IndexerError(Exception):
    """A failure whose message is one line: what is wrong, where, and what to do next."""

    exit_code = 1


class UsageError(IndexerError):
    """An argument or a setting is invalid, or names something the index does not hold."""

    exit_code = 2

    @classmethod
    def no_collection(cls, name: str, known: list[str]) -> UsageError:
        return cls(f"there is no collection {name!r} (the index has: {', '.join(known) or 'none'})")


class SourceError(IndexerError):
    """A source is missing or holds a bad record."""

    exit_code = 3


class DatabaseError(IndexerError):
    """The database cannot be started, reached or written, or refuses a statement."""

    exit_code = 4


class BusyError(IndexerError):
    """Another run is working on the same index."""

    exit_code = 5


class RemovalError(IndexerError):
    """The run would remove more documents than it may without confirmation."""

    exit_code = 6


class SchedulerError(IndexerError):
    """The dask scheduler cannot be reached, or its workers cannot do the work."""

    exit_code = 8


# The run finished, but a file or a record newly cannot be read or analysed.
NEW_PROBLEMS_EXIT_CODE = 7
