"""What users have built on the index, or beside it, stays as it is."""

from indexer import Index
from tests.operation.processes import execute
from tests.samples import snapshot, url_with

NAMESAKES = ("documents", "staged", "runs", "alembic_version")
IDS = "SELECT key, id FROM indexer.documents WHERE key BETWEEN 'd00010' AND 'd00119' ORDER BY key"


def test_ids_views_grants_and_tables_survive(new_database, new_role, days):
    url, role = new_database(), new_role()
    execute(url, *(f"CREATE TABLE {name} AS SELECT 'mine' AS version_num" for name in NAMESAKES))
    with Index(url) as index, Index(url_with(url, user=role)) as guest:
        index.run(days.first)
        ids = index.sql(IDS)
        index.sql(f"""
            CREATE VIEW strong AS SELECT d.key, e.sim2
                FROM indexer.edges e JOIN indexer.documents d ON d.id = e.source_id;
            GRANT SELECT ON strong TO "{role}";
            GRANT USAGE ON SCHEMA indexer TO "{role}";
            GRANT SELECT (key, id) ON indexer.documents TO "{role}"
        """)
        for rebuild in False, True:
            summary = index.run(days.second, collection="archive", rebuild=rebuild)
            assert snapshot(index, "edges")["edges"] == days.fresh["edges"]
            assert guest.sql(IDS) == ids
            assert len(guest.sql("TABLE strong")) == summary.edges
            for name in NAMESAKES:
                assert index.sql(f"TABLE public.{name}") == [{"version_num": "mine"}]
        ours = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"
        assert {row["relname"] for row in index.sql(ours)} == {*NAMESAKES, "strong"}
