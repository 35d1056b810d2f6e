"""What the definitions of tables share."""

from typing import Any

from sqlalchemy import (
    Column,
    DateTime,
    MetaData,
    Table,
    Text,
)

from indexer.store.versions import PRIVATE_SCHEMA

metadata = MetaData(schema=PRIVATE_SCHEMA)

# Compared and sorted by code point, whatever the database's locale.
Name = Text(collation="C")
Time = DateTime(timezone=True)


def table(named: str, /, *, primary: str = "", optional: str = "", **types: Any) -> Table:
    keys, nullable = primary.split(), optional.split()
    columns = (
        Column(name, kind, primary_key=name in keys, nullable=name in nullable, autoincrement=False)
        for name, kind in types.items()
    )
    return Table(named, metadata, *columns)
