"""The private tables. The public views and functions over them are in `../sql/`.

The large tables have no foreign keys, which would cost five times the load, and the migrations
create them without indexes: see `../indexes.py`.
"""

from indexer.store.schema import clusters, links, tables
from indexer.store.schema.columns import metadata

__all__ = ["clusters", "links", "metadata", "tables"]
