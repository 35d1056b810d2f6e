"""The private tables. The public views and functions over them are in `../sql/`.

The large tables have no foreign keys, which would cost five times the load, and the migrations
create them without indexes: see `AFTER_LOAD`.
"""

from sqlalchemy.dialects import postgresql
from sqlalchemy.schema import CreateIndex

from indexer.store.schema import clusters, links, tables
from indexer.store.schema.columns import metadata

__all__ = ["AFTER_LOAD", "index_statements", "metadata"]

# The first run that fills a table builds its indexes afterwards, which is three times as fast as
# loading into them. Unlike dropping an index or adding a primary key, that blocks no reader.
AFTER_LOAD = [*tables.AFTER_LOAD, *clusters.AFTER_LOAD, *links.AFTER_LOAD]


def index_statements(table: str) -> list[str]:
    return [
        str(CreateIndex(index).compile(dialect=postgresql.dialect()))
        for index in AFTER_LOAD
        if index.table is not None and index.table.name == table
    ]
