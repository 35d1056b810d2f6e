"""One index and one site for all these tests: the example archive, and awkward documents."""

import json
import shutil
from types import SimpleNamespace

import psycopg
import pytest

from indexer import Index
from tests.samples import EXAMPLES, url_with
from tests.site.browsing import ATTACK, Site

PULSAR = (EXAMPLES / "en/pulsar.txt").read_text("utf-8")
RECORDS = [
    {
        "id": "../../outside",
        "title": ATTACK,
        "text": f"{ATTACK} {PULSAR[:400]}",
        "aliases": [ATTACK],
    },
    {
        "id": ATTACK,
        "title": "../up",
        "text": "A supernova & a <pulsar>.",
        "url": "javascript:hit()",
    },
    {"id": "Case", "title": "Upper", "text": "The keel.", "url": f"https://example.org/?{ATTACK}"},
    {"id": "case", "title": "Lower", "text": "The rudder.", "url": " JavaScript://x/%0Ahit()"},
    {"id": "scan", "title": "Scan", "text": "", "date": "2021-03-04"},
    {"id": "untitled", "text": "Espresso is brewed under pressure. It doesn't take long."},
    {"id": "c", "title": "C", "text": "A language."},
    {"id": "c++", "title": "C++", "text": "Another language."},
    {"id": "מפתח", "title": "שלום עולם", "text": "זהו מסמך קצר בעברית."},
    {"id": "zz-copy", "title": "Pulsar", "text": PULSAR},
]
MAIL = (
    "From a@example.org Mon Jan  1 00:00:00 2024\nSubject: {0}\nMessage-ID: <{0}@x>\n\n{0} jib\n\n"
)
FILES = {
    "page.html": "<title>Scripted</title><script>hit()</script><p>The mainsail and the jib.</p>",
    "notes.md": "<script>hit()</script>\n\n# Notes\n\nReefing the mainsail.",
    "post.mbox": MAIL.format("Open") + MAIL.format("Confidential"),
    "draft.md": "---\ndraft: true\n---\nUnfinished",
}


@pytest.fixture(scope="session")
def archive(admin_url, template, tmp_path_factory):
    home = tmp_path_factory.mktemp("archive")
    folder, records = shutil.copytree(EXAMPLES, home / "files"), home / "records.jsonl"
    for name, content in FILES.items():
        (folder / name).write_text(content)
    records.write_text("".join(json.dumps({"language": "en"} | one) + "\n" for one in RECORDS))
    with psycopg.connect(admin_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE site TEMPLATE {template} STRATEGY file_copy")
    with Index(url := url_with(admin_url, dbname="site")) as index:
        index.run(folder, records)
        yield SimpleNamespace(index=index, url=url, folder=folder, records=records)


@pytest.fixture(scope="session")
def site(archive, tmp_path_factory):
    out = tmp_path_factory.mktemp("served") / "some prefix" / "site"
    archive.index.site(out, language="en")
    return Site(out)
