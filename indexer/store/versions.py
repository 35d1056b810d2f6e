"""Which storage format a database holds, and the way up to this program's."""

from pathlib import Path

lazy from alembic import command
lazy from alembic.config import Config

from indexer.errors import DatabaseError
from indexer.store.database import Connection, Database

# The newest migration. Revisions are numbers, so a newer database is known without Alembic.
FORMAT = 1

PUBLIC_SCHEMA = "indexer"
PRIVATE_SCHEMA = "indexer_private"
MIN_SERVER_VERSION = 15


def stored_format(database: Database, connection: Connection) -> int:
    """0 where there is no index. A format newer than this program's is refused."""
    [(view,)] = connection.execute("SELECT to_regclass('indexer.format')")
    if view is None:
        return 0
    [(version,)] = connection.execute("SELECT version FROM indexer.format")
    if not version.isdecimal() or int(version) > FORMAT:
        raise DatabaseError(
            f"{database.name} has the storage format {version}, newer than this program's "
            f"({FORMAT:04}); install a newer indexer"
        )
    return int(version)


def check_server(database: Database, connection: Connection) -> None:
    if connection.info.server_version < MIN_SERVER_VERSION * 10_000:
        raise DatabaseError(f"{database.name}: PostgreSQL {MIN_SERVER_VERSION} or later is needed")
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise DatabaseError(f"{database.name} is encoded in {encoding}; use a UTF8 database")


def upgrade(database: Database, connection: Connection) -> bool:
    """Create or migrate the schemas in one transaction. False if there was nothing to do."""
    if stored_format(database, connection) == FORMAT:
        return False
    check_server(database, connection)

    package = Path(__file__).parents[1]
    scripts = package / "migrations"  # In a wheel. In a checkout they lie beside the package.
    scripts = scripts if scripts.is_dir() else package.parent / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    command.upgrade(config, "head")
    return True
