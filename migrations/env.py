"""Alembic's entry point, for `indexer db upgrade` and for the `alembic` command alike."""

from typing import Any

from alembic import context
from alembic.util import CommandError
from sqlalchemy import StaticPool, create_engine, inspect
from sqlalchemy.exc import DBAPIError
from sqlalchemy.schema import CreateSchema

from indexer.errors import IndexerError
from indexer.store import indexes, runs, schema
from indexer.store.database import Connection, Database
from indexer.store.versions import PRIVATE_SCHEMA, PUBLIC_SCHEMA, check_server


def is_ours(name: str | None, kind: str, parents: Any) -> bool:
    """Keep autogenerate away from the user's own tables."""
    return kind != "schema" or name == PRIVATE_SCHEMA


def is_migrated(item: Any, name: str | None, kind: str, reflected: bool, other: Any) -> bool:
    return kind != "index" or name not in indexes.statements(item.table.name)


def migrate(locked: Connection) -> None:
    """One transaction on the connection that holds the write lock. It stays open."""
    # Before SQLAlchemy looks: it reflects the tables of the default schema without their schema.
    locked.execute("SET search_path = pg_catalog")
    locked.autocommit = False
    engine = create_engine("postgresql+psycopg://", creator=lambda: locked, poolclass=StaticPool)
    try:
        with engine.begin() as connection:
            # IF NOT EXISTS would need a right on the database even where the schema exists.
            present = inspect(connection).get_schema_names()
            for missing in {PUBLIC_SCHEMA, PRIVATE_SCHEMA}.difference(present):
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
    except DBAPIError as error:
        raise error.orig or error from None
    locked.autocommit = True
    runs.prepare(locked)


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    try:
        database = Database(context.get_x_argument(as_dictionary=True).get("db"))
        with runs.exclusive(database) as locked:
            check_server(database, locked)
            migrate(locked)
    except IndexerError as error:
        raise CommandError(str(error)) from None
