"""What one run leaves for the next, besides the rows."""

from dataclasses import asdict, dataclass, field

import msgspec
from psycopg.types.json import Jsonb

from indexer.settings import Settings
from indexer.store.writer import Writer


@dataclass(frozen=True)
class Grouping:
    """The last time that topics were found afresh."""

    asked: int = 0  # The setting `topics`.
    found: int = 0
    documents: int = 0
    last_document_id: int = 0
    changes: int = 0  # Since then.


@dataclass(frozen=True)
class State:
    settings: Settings = field(default_factory=Settings)
    # Per stage, what its rows were made with. A stage that lags behind the documents has no entry.
    bases: dict[str, str] = field(default_factory=dict)
    # The highest id ever given, so that none is given twice.
    last_document_id: int = 0
    # The archive's size when the ranking's statistics were taken, and the changes since.
    documents_at_refresh: int = 0
    changes_since_refresh: int = 0
    grouping: Grouping = field(default_factory=Grouping)
    # Rows by table, which spares counting them for the summary.
    totals: dict[str, int] = field(default_factory=dict)


def load(writer: Writer) -> State:
    [(value,)] = writer.fetch("SELECT value FROM state")
    return msgspec.convert(value, State)


def save(writer: Writer, state: State) -> None:
    value = Jsonb(asdict(state))
    writer.execute("UPDATE state SET value = %s WHERE value <> %s", value, value)
