"""One small index: two collections, copies, a rejected pair and awkward documents."""

import json

import psycopg
import pytest

from indexer import Index
from tests.samples import generated, url_with

MARKUP = '</text><script>alert("&")</script> ]]> \x01'


@pytest.fixture(scope="package")
def graph_url(admin_url, template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    first, second = generated(90, subjects=3), generated(30, seed=1, subjects=2, first=90)
    first[0] |= {"title": MARKUP, "url": "javascript:alert(1)"}
    first[3] |= {"title": "", "url": "https://example.org/?a=1&b=2", "date": "2024-02-29"}
    first[6]["text"] += " ".join(["", *(first[n]["text"] for n in (15, 18, 21))])
    first += [first[6] | {"id": "e copy\r"}, {"id": "silent", "title": "", "text": ""}]
    second += [first[9] | {"id": "f copy"}, {"id": "d00001", "title": "", "text": "Twice a key."}]
    (folder / "files").mkdir()
    for record in generated(6, seed=2, subjects=1):
        (folder / "files" / f"{record['id']} ö.txt").write_text(record["text"])
    url = url_with(admin_url, dbname="graphs")
    with psycopg.connect(admin_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE graphs TEMPLATE {template} STRATEGY file_copy")
        with Index(url) as index:
            for name, records in ("first", first), ("=second", second):
                path = folder / f"{name}.jsonl"
                path.write_text("".join(json.dumps(record) + "\n" for record in records))
                index.run(path, language="en", until="documents")
            index.run(folder / "files", language="en", until="neighbours", ceiling=12, min_sim2=3)
            # The first is the copy.
            rejected = index.similar("d00006", measure="sim2")[1]["key"]
            index.sql("CALL indexer.judge_pair(%s::text, %s::text, false)", ["e copy\r", rejected])
        yield url
        admin.execute("DROP DATABASE graphs WITH (FORCE)")


@pytest.fixture
def url(graph_url):
    return graph_url


@pytest.fixture
def connection(url):
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection
