import json
from datetime import date
from decimal import Decimal

import psycopg
import pytest

from indexer.errors import SourceError
from indexer.sources import query
from indexer.sources.options import Options
from indexer.sources.records import Document
from tests.sources.reading import known, parsed

POSTS = "SELECT * FROM posts ORDER BY id"


@pytest.fixture(scope="module")
def database(admin_url):
    with psycopg.connect(admin_url, autocommit=True) as connection:
        connection.execute("CREATE SCHEMA blog")
        yield admin_url
        connection.execute("DROP SCHEMA blog CASCADE")


@pytest.fixture
def connection(database):
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(
            """SET search_path = blog; DROP TABLE IF EXISTS posts;
               CREATE TABLE posts (id int UNIQUE, "Titel" text, body text, version int);
               INSERT INTO posts SELECT n, 'T' || n, 'Honig ' || n, 1
               FROM generate_series(1, 4) n"""
        )
        yield connection


def read(connection, text, before=(), **options):
    return list(query.read(connection, Options(query=text, **options), known(before)))


@pytest.mark.parametrize(
    "ending",
    [
        "",
        ";",
        " -- it's all",
        "; -- all; really\n/* yes */ ;\n",
        " AND body LIKE 'H%' AND body NOT LIKE '%s';",
        " AND length(';--') + length($x$;--$x$) + length(E'\\';--') = 10;",
    ],
)
def test_columns_are_fields(connection, ending):
    [record] = read(connection, "SELECT * FROM posts WHERE id = 2" + ending)
    assert record.document == Document("2", "T2", b"Honig 2", metadata='{"version":1}')


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<h1>Honig</h1><p>s&uuml;<b>ß</b></p><script>x()</script>", "Honig\n\nsüß"),
        ('Ein <a href="/a">Link</a>\r\n\r\nAbsatz', "Ein Link\n\nAbsatz"),
        ("Wachs &amp; Honig", "Wachs & Honig"),
        ("a<b  & R&D;\n\n\n<ute@example.org> ?x=1&copy=2", None),
    ],
)
def test_html_becomes_text_and_plain_text_stays(connection, body, text):
    connection.execute("UPDATE posts SET body = %s", [body])
    assert read(connection, POSTS)[0].document.body.decode() == (text or body)


def test_values_do_not_depend_on_the_session(connection):
    text = """SELECT 'a'::char(4) AS id, '' AS text, '2024-03-01 23:30Z'::timestamptz AS date,
                     12345678901234567890.123::numeric AS price, 'NaN'::float8 AS score,
                     '00000000-0000-0000-0000-00000000000a'::uuid AS owner, ARRAY[1, NULL] AS list,
                     '{"a": ["\\u0000b"]}'::json AS data, '2024-03-01 23:30Z'::timestamptz AS seen,
                     daterange('2024-03-01', '2024-04-01') AS span, interval '1 day' AS age"""
    first = read(connection, text)
    connection.execute("SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'German'")
    assert read(connection, text) == first
    assert (first[0].key, first[0].document.published) == ("a", date(2024, 3, 1))
    assert json.loads(first[0].document.metadata, parse_float=Decimal) == {
        "price": Decimal("12345678901234567890.123"),
        "score": "NaN",
        "owner": "00000000-0000-0000-0000-00000000000a",
        "list": [1, None],
        "data": {"a": ["b"]},
        "seen": "2024-03-01T23:30:00+00:00",
        "span": "[2024-03-01,2024-04-01)",
        "age": "P1D",
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("SELECT body FROM posts", {}, "--field id=NAME"),
        ("SELECT * FROM posts a, posts b", {}, "could be the id; rename"),
        ("SELECT id, body::bytea FROM posts", {}, "convert_from"),
        ("SELECT id, body, 'soon' AS date FROM posts", {}, "row '1': cannot read the date"),
        (POSTS, {"fields": {"title": "head"}}, 'no field "head"'),
        (POSTS, {"changed_column": "updated"}, "must return the --changed-column 'updated'"),
    ],
)
def test_mistakes(connection, text, options, message):
    with pytest.raises(SourceError, match=f"^the query.*{message}"):
        read(connection, text, **options)


def test_a_query_cannot_write(connection):
    connection.execute(
        "CREATE FUNCTION tidy() RETURNS text AS $$DELETE FROM posts RETURNING body$$ LANGUAGE sql"
    )
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        read(connection, "SELECT 1 AS id, tidy() AS text")
    with pytest.raises(psycopg.errors.SyntaxError):
        read(connection, "SELECT * FROM posts; DELETE FROM posts")
    assert len(read(connection, POSTS)) == 4


def test_rows_are_streamed(connection):
    text = "SELECT n AS id, 1 / (1000 - n) AS text FROM generate_series(1, 1000) n"
    rows = query.read(connection, Options(query=text), known())
    assert next(rows).key == "1"
    with pytest.raises(psycopg.errors.DivisionByZero):
        list(rows)


def test_only_changed_rows_are_parsed(connection):
    first = read(connection, POSTS)
    connection.execute("UPDATE posts SET body = 'Wachs' WHERE id = 3")
    second = read(connection, POSTS, first)
    assert (len(second), parsed(second)) == (4, ["3"])
    connection.execute("ALTER TABLE posts RENAME version TO edition")
    assert len(parsed(read(connection, POSTS, second))) == 4


def test_a_changed_column(connection):
    connection.execute("UPDATE posts SET version = NULL WHERE id = 4")
    first = read(connection, POSTS, changed_column="Version")
    assert parsed(read(connection, POSTS, first, changed_column="version")) == []
    connection.execute(
        """UPDATE posts SET body = 'Wachs'; UPDATE posts SET version = 0 WHERE id = 2;
           DELETE FROM posts WHERE id = 3; INSERT INTO posts VALUES (5, '', 'Harz', 1)"""
    )
    second = read(connection, POSTS, first, changed_column="version")
    bodies = {record.key: record.document and record.document.body for record in second}
    assert bodies == {"1": None, "2": b"Wachs", "4": b"Wachs", "5": b"Harz"}
    connection.execute("INSERT INTO posts VALUES (NULL, '', 'Harz', 1)")
    with pytest.raises(SourceError, match='"id" is empty'):
        read(connection, POSTS, second, changed_column="version")


@pytest.mark.parametrize("key", ["id", "md5(id::text)::uuid", "id || ',\"{'", "id::char(3)"])
def test_unchanged_bodies_are_not_evaluated(connection, key):
    text = f"SELECT {key} AS id, 1 / length(body) AS text, version FROM posts"
    first = read(connection, text, changed_column="version")
    connection.execute(
        "UPDATE posts SET body = '' WHERE id > 1; UPDATE posts SET version = 2 WHERE id = 1"
    )
    second = read(connection, text, first, changed_column="version")
    assert (len(second), parsed(second)) == (4, [first[0].key])


def test_both_passes_see_one_snapshot(connection, database):
    first = read(connection, POSTS, changed_column="version")
    rows = query.read(connection, Options(query=POSTS, changed_column="version"), known(first[:1]))
    assert next(rows).document is None
    with psycopg.connect(database) as other:
        other.execute("DELETE FROM blog.posts")
    assert parsed(rows) == ["2", "3", "4"]
