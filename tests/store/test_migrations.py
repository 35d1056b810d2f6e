from alembic.config import Config
from alembic.script import ScriptDirectory

from indexer import Index
from indexer.store import versions
from tests.samples import ROOT

DEFINITIONS = """
    SELECT c.relname AS name, pg_get_viewdef(c.oid) AS definition,
           ARRAY(SELECT description FROM pg_description WHERE objoid = c.oid ORDER BY objsubid)
    FROM pg_class c WHERE relkind = 'v' AND relnamespace::regnamespace::text LIKE 'indexer%'
    UNION ALL
    SELECT proname, pg_get_functiondef(oid), ARRAY[obj_description(oid), proacl::text]
    FROM pg_proc WHERE pronamespace::regnamespace::text LIKE 'indexer%'
    ORDER BY 1
"""


def test_the_program_knows_the_newest_migration():
    config = Config(ROOT / "alembic.ini")
    assert int(ScriptDirectory.from_config(config).get_current_head()) == versions.FORMAT


def test_the_migrations_arrive_at_todays_views_and_functions(new_database):
    with Index(new_database()) as index:
        index.db_upgrade()
        migrated = index.sql(DEFINITIONS)
        index.sql("DROP SCHEMA indexer CASCADE; CREATE SCHEMA indexer")
        for row in index.sql(DEFINITIONS):
            kind = "ROUTINE" if row["definition"].startswith("CREATE") else "VIEW"
            index.sql(f"DROP {kind} IF EXISTS indexer_private.{row['name']} CASCADE")
        index.sql("SET check_function_bodies = off")
        scripts = sorted((ROOT / "indexer/store/sql").glob("*.sql"))
        for path in sorted(scripts, key=lambda path: "views" not in path.stem):
            index.sql(path.read_text("utf-8"))
        assert index.sql(DEFINITIONS) == migrated
