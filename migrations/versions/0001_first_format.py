"""The first storage format."""

from pathlib import Path

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    connection = op.get_bind().execution_options(no_parameters=True)
    for part in "tables", "surface":
        connection.exec_driver_sql(Path(__file__).with_name(f"0001_{part}.sql").read_text("utf-8"))
