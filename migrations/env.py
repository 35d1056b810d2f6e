"""Alembic's entry point, for `indexer db upgrade` and for the `alembic` command alike."""

from typing import Any

from alembic import context
from sqlalchemy import NullPool, create_engine, inspect, text
from sqlalchemy.schema import CreateSchema

from indexer.store import schema
from indexer.store.database import Database
from indexer.store.versions import PRIVATE_SCHEMA, PUBLIC_SCHEMA


def is_ours(name: str | None, kind: str, parents: Any) -> bool:
    """Keep autogenerate away from the user's own tables."""
    return kind != "schema" or name == PRIVATE_SCHEMA


def is_migrated(item: Any, name: str | None, kind: str, reflected: bool, other: Any) -> bool:
    return kind != "index" or name not in {index.name for index in schema.AFTER_LOAD}


def connect() -> Any:
    given = context.get_x_argument(as_dictionary=True).get("db")
    connection = (context.config.attributes.get("database") or Database(given)).connect()
    connection.autocommit = False
    return connection


engine = create_engine("postgresql+psycopg://", creator=connect, poolclass=NullPool)
with engine.begin() as connection:
    connection.execute(text("SET LOCAL search_path = pg_catalog"))
    # CREATE SCHEMA IF NOT EXISTS needs a right on the database even where the schema exists.
    for missing in {PUBLIC_SCHEMA, PRIVATE_SCHEMA} - set(inspect(connection).get_schema_names()):
        connection.execute(CreateSchema(missing))
    context.configure(
        connection,
        target_metadata=schema.metadata,
        version_table_schema=PRIVATE_SCHEMA,
        include_schemas=True,
        include_name=is_ours,
        include_object=is_migrated,
    )
    context.run_migrations()
