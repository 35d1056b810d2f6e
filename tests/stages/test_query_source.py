import psycopg
import pytest

from indexer import Index, RemovalError, SourceError, UsageError
from indexer.stages.inputs import PASSWORD_VARIABLE
from tests.samples import generated, url_with

QUERY = "SELECT * FROM articles WHERE title NOT LIKE '%draft%';"
SECRET = "s3cret-word"


def fill(url):
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE articles (id int, title text, body text, edited int)")
        rows = [(n, one["title"], f"<p>{one['text']}</p>") for n, one in enumerate(generated(16))]
        connection.cursor().executemany("INSERT INTO articles VALUES (%s, %s, %s, 1)", rows)


def test_the_users_own_table_is_synced_night_after_night(index, url):
    fill(url)
    assert len(index.run(query=QUERY, collection="cms", dry_run=True)) == 16
    assert index.run(query=QUERY, collection="cms").added == 16
    [row] = index.sql("SELECT body, metadata FROM indexer.documents WHERE key = '0'")
    assert row == {"body": generated(1)[0]["text"], "metadata": {"edited": 1}}
    assert index.similar(0)[0]["key"] == "8"

    index.sql("UPDATE articles SET body = 'New' WHERE id = 1; DELETE FROM articles WHERE id = 2")
    summary = index.run()
    assert (summary.added, summary.changed, summary.removed) == (0, 1, 1)
    index.sql("DELETE FROM articles")
    with pytest.raises(RemovalError, match="the query's result holds no documents"):
        index.run()


def test_a_changed_column_decides_which_rows_are_read(index, url):
    fill(url)
    index.run(query=QUERY, collection="cms", changed_column="edited")
    index.sql("UPDATE articles SET body = 'New', edited = 1 + id WHERE id IN (0, 1)")
    assert [row["key"] for row in index.run(dry_run=True)] == ["1"]
    assert index.run(rebuild=True).changed == 2


def test_a_source_databases_password_is_used_but_never_stored(index, new_database, monkeypatch):
    fill(other := new_database())
    passwords, connect = [], psycopg.connect

    def spy(*arguments, **options):
        passwords.append(options.get("password"))
        return connect(*arguments, **options)

    monkeypatch.setattr(psycopg, "connect", spy)
    index.run(query=QUERY, collection="cms", source_db=url_with(other, password=SECRET))
    assert SECRET in passwords
    monkeypatch.setenv(PASSWORD_VARIABLE, SECRET + "2")
    assert index.run().documents == 16 and passwords.count(SECRET + "2") == 1

    with pytest.raises(SourceError, match="cannot connect") as failure:
        index.run(source_db=url_with(other, password=SECRET, dbname="absent"))
    stored = index.sql("TABLE indexer_private.collections") + index.sql("TABLE indexer.runs")
    assert SECRET not in repr([stored, failure.value])
    assert index.run().documents == 16


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM absent", 'the query failed: .*"absent" does not exist'),
        ("SELECT id / 2 AS id, body FROM articles", "the id '0' is repeated"),
        ("SELECT title FROM articles", "^the query: "),
        ("SELECT nextval('counter') AS id, body FROM articles", "read-only"),
    ],
)
def test_a_bad_query_is_a_source_error(index, url, query, message):
    fill(url)
    index.sql("CREATE SEQUENCE counter")
    with pytest.raises(SourceError, match=message):
        index.run(query=query, collection="cms")
    assert index.collections() == []


def test_a_collection_can_move_between_a_query_and_a_file(index, write_jsonl):
    source = write_jsonl([{"id": 1, "text": "The same text"}])
    query = "SELECT 1 AS id, 'The same text' AS text"
    index.run(source)
    assert index.run(query=query, collection="archive").changed == 0
    with pytest.raises(UsageError, match="comes from a query"):
        index.run(source)
    index.run(source, collection="archive")
    assert index.collections()[0]["options"] == {}


def test_query_options_that_make_no_sense(index, url, write_jsonl, tmp_path):
    with pytest.raises(UsageError, match="name the collection"):
        index.run(query=QUERY)
    with pytest.raises(UsageError, match="go with --query"):
        index.run(write_jsonl([]), source_db=url)
    with pytest.raises(UsageError, match="must be a postgresql:// URL"):
        index.run(query=QUERY, collection="cms", source_db="cms.sqlite")
    with pytest.raises(UsageError, match="--source-db"):
        Index(tmp_path / "new").run(query=QUERY, collection="cms", dry_run=True)
    assert not (tmp_path / "new").exists()
