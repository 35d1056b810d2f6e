"""How a collection's sources are read. The collection remembers it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    # Folders
    include: tuple[str, ...] = ()  # Patterns as in .gitignore. None given means everything.
    exclude: tuple[str, ...] = ()
    drafts: bool = False  # Read drafts and `noindex` pages too.
    follow_links: bool = False  # Also the symbolic links that lead out of the folder.
    processes: int | None = None  # For parsing; None is one per core. Not remembered.

    # Records
    fields: dict[str, str] = field(default_factory=dict)  # Our name for a field: the source's.
    input_format: str | None = None  # For stdin, or a file whose name does not tell.
    sheet: str | None = None
    date_order: str | None = None  # "dmy" or "mdy", for dates such as 01/02/2024.

    # The user's own tables
    query: str | None = None
    source_db: str | None = None  # A URL without its password. None: the index's database.
    changed_column: str | None = None
