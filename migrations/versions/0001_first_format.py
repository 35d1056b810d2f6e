"""The first storage format."""

from pathlib import Path

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    connection = op.get_bind().execution_options(no_parameters=True)
    connection.exec_driver_sql("SET LOCAL check_function_bodies = off")
    # The tables, then a frozen copy of `indexer/store/sql/`: the views first, the rest by name.
    scripts = sorted(Path(__file__).with_name("0001").glob("*.sql"))
    for script in sorted(scripts, key=lambda p: (p.stem != "tables", "views" not in p.stem)):
        connection.exec_driver_sql(script.read_text("utf-8"))
