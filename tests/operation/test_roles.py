"""What the owning role needs, and what `indexer.grant_read` gives."""

import json

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import InsufficientPrivilege

from indexer import Index, SourceError
from tests.operation.processes import complaint, execute, wait_for
from tests.samples import snapshot, url_with

RELATIONS = """SELECT oid::regclass::text AS name FROM pg_class
               WHERE relnamespace = %s::regnamespace AND relkind IN ('r', 'v', 'p')"""


def relations(url, schema):
    with Index(url) as index:
        return [row["name"] for row in index.sql(RELATIONS, [schema])]


@pytest.mark.parametrize(
    "rights",
    [
        'GRANT CREATE ON DATABASE {database} TO "{role}"',
        """CREATE SCHEMA indexer AUTHORIZATION "{role}";
           CREATE SCHEMA indexer_private AUTHORIZATION "{role}";
           ALTER ROLE "{role}" SET statement_timeout = '200ms';
           ALTER ROLE "{role}" SET default_transaction_isolation = serializable;
           ALTER ROLE "{role}" CONNECTION LIMIT 1""",
    ],
    ids=["may create schemas", "owns two schemas, under limits"],
)
def test_an_ordinary_role_can_own_the_index(new_database, new_role, days, rights):
    url, role = new_database(), new_role()
    execute(url, rights.format(role=role, database=conninfo_to_dict(url)["dbname"]))
    Index(url_with(url, user=role)).run(days.first)
    with Index(url) as index:
        wait_for(lambda: not index.sql("SELECT 1 FROM pg_stat_activity WHERE usename = %s", [role]))
        days.run(url_with(url, user=role))
        assert snapshot(index) == days.after


def test_a_run_on_its_only_connection_notes_why_it_failed(built, new_role, tmp_path):
    role = new_role()
    execute(
        built,
        f'GRANT pg_read_all_data, pg_write_all_data TO "{role}"',
        f'ALTER ROLE "{role}" CONNECTION LIMIT 1',
    )
    (source := tmp_path / "bad.jsonl").write_text('{"id": 1, "text": "Lava"}\n' * 2)
    with pytest.raises(SourceError):
        Index(url_with(built, user=role)).run(source)
    with Index(built) as index:
        [run] = index.sql("SELECT error FROM indexer.runs WHERE status = 'failed'")
    assert "is repeated" in run["error"]


def test_a_granted_role_reads_everything_and_writes_nothing(built, new_role, days, cli):
    role = new_role()
    url = url_with(built, user=role, options="-csearch_path=")
    execute(built, f"CALL indexer.grant_read('{role}')")
    with Index(built) as owner, Index(url) as guest:
        assert snapshot(guest) == days.before
        expected = [row["key"] for row in owner.similar("d00050")]
    answer = cli("similar", "d00050", "--format", "json", "--db", url)
    assert [row["key"] for row in json.loads(answer.stdout)] == expected != []

    with psycopg.connect(url, autocommit=True) as guest:
        for view in relations(built, "indexer"):
            guest.execute(f"SELECT * FROM {view} LIMIT 1")
            writes = "INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER"
            assert guest.execute(
                "SELECT has_table_privilege(%s, %s)", [view, writes]
            ).fetchone() == (False,)
        for path in "''", "public", "pg_temp, indexer_private, indexer":
            guest.execute(f"SET search_path = {path}")
            rows = guest.execute("SELECT key FROM indexer.similar_documents('d00050', 10)")
            assert [key for (key,) in rows] == expected
        for statement in (
            "DELETE FROM indexer.edges",
            "CREATE TABLE indexer.mine ()",
            f"CALL indexer.grant_read('{new_role()}')",
            *(f"TABLE {table}" for table in relations(built, "indexer_private")),
        ):
            with pytest.raises(InsufficientPrivilege):
                guest.execute(statement)
    assert "permission denied" in complaint(cli("run", "--db", url), 4)


def test_a_role_without_the_grant_gets_nothing(built, new_role, cli):
    role = new_role()
    url = url_with(built, user=role)
    assert "permission denied" in complaint(cli("similar", "d00050", "--db", url), 4)
    execute(built, f'GRANT USAGE ON SCHEMA indexer TO "{role}"')  # Even past the first door.
    with psycopg.connect(url, autocommit=True) as guest:
        for name in *relations(built, "indexer"), "indexer.similar_documents('d00050')":
            with pytest.raises(InsufficientPrivilege):
                guest.execute(f"SELECT * FROM {name}")
