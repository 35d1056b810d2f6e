"""The whole command, on one small index of two collections."""

import json
import shutil
import time

import psycopg
import pytest

from benchmarks.linking import faults
from indexer import Index, SourceError, UsageError
from indexer.hypertext.output import Output
from indexer.sources import formats
from tests.samples import url_with

PROSE = "The keeper opens the hive in spring, and counts the frames of brood and the drones."
PAGES = {
    "site/propolis.html": (
        "Propolis",
        "Resin from poplar buds seals the hive, unlike a Varroa Mite.",
    ),
    "site/pests/varroa (1).html": ("Varroa Mite", "It hides in brood, and Propolis repels it."),
    "site/skep.html": ("Skep", "A straw hive, sealed with Propolis and resin from poplar buds."),
    "notes/mead.md": ("Mead", "Fermented honey keeps no taste of Propolis or poplar buds."),
}
OTHERS = {
    "site/style.css": "a { color: teal }",
    "site/.htaccess": "Options -Indexes",
    "site/.git/config": "secret",
    "notes/draft.md": "---\ndraft: true\n---\nPropolis",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("linking") / "archive"
    texts = dict(OTHERS)
    for name, (title, text) in PAGES.items():
        form = "# {}\n\n{}\n\n{}\n" if name.endswith(".md") else "<h1>{}</h1><p>{}<p>{}"
        texts[name] = form.format(title, text, PROSE)
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def index(root, admin_url, template):
    with psycopg.connect(admin_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE linking TEMPLATE {template} STRATEGY file_copy")
        with Index(url_with(admin_url, dbname="linking")) as index:
            index.run(root / "site", root / "notes", language="en")
            yield index
        admin.execute("DROP DATABASE linking WITH (FORCE)")


@pytest.fixture
def moved(root, tmp_path):
    return shutil.copytree(root / "site", tmp_path / "moved")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): p.read_text() for p in files if p.name != ".indexer-output"}


def test_the_copy_has_links_and_all_else(index, root, tmp_path):
    counts = index.link(root / "site", tmp_path, related=True)
    copy = contents(tmp_path)
    assert '<a class="indexer-link" href="pests/varroa%20%281%29.html">' in copy["propolis.html"]
    assert copy.keys() == contents(root / "site").keys() - {".git/config"}
    assert counts["links"] == "".join(copy.values()).count("indexer-link")
    assert counts["related"] == "".join(copy.values()).count("<li>") > 0
    assert "mead" not in "".join(copy.values())
    assert not list(faults(root / "site", tmp_path))
    assert index.link(root / "site", tmp_path, related=True)["written"] == 0


def test_the_benchmark_sees_faults(root, moved):
    (moved / "skep.html").write_text('<h1><a class="indexer-link" href="no.html">Skep</a></h1>')
    kinds = {kind for kind, _ in faults(root / "site", moved)}
    assert kinds == {"bytes differ", "does not resolve", "misplaced"}


def test_several_collections_and_a_second_pass(index, root, tmp_path):
    index.link(root, tmp_path / "a", related=True, heading="See also")
    index.link(tmp_path / "a", tmp_path / "b", related=True, heading="See also")
    copy = contents(tmp_path / "a")
    assert "of [Propolis](../site/propolis.html) or" in copy["notes/mead.md"]
    assert "## See also" in copy["notes/mead.md"]
    assert copy["notes/draft.md"] == OTHERS["notes/draft.md"]
    assert contents(tmp_path / "b") == copy


def test_files_that_changed_or_went_since_the_run(index, moved, tmp_path, caplog):
    (moved / "skep.html").write_text("<p>New words on Propolis.")
    index.link(moved, tmp_path / "out", exclude=["pests/"], related=True)
    copy = contents(tmp_path / "out")
    assert copy["skep.html"] == "<p>New words on Propolis."
    assert "skep.html: copied without links: changed since the last run" in caplog.text
    assert "varroa" not in "".join([*copy, *copy.values()])


def test_symbolic_links(index, moved, tmp_path, caplog):
    (tmp_path / "private.txt").write_text("private")
    links = {"out.txt": "../private.txt", "in.css": "style.css", "alias": "pests", "loop": "."}
    for name, target in links.items():
        (moved / name).symlink_to(target)
    index.link(moved, tmp_path / "out")
    added = contents(tmp_path / "out").keys() - {
        name.removeprefix("site/") for name in PAGES | OTHERS
    }
    assert added == {"in.css", "alias/varroa (1).html"}
    assert "out.txt: not copied" in caplog.text
    index.link(moved, tmp_path / "out", follow_links=True, exclude=["!.git"])
    assert {"out.txt", ".git/config"} < contents(tmp_path / "out").keys()


def test_a_copy_inside_the_archive_is_not_copied_again(index, moved):
    index.link(moved, moved / "out")
    assert index.link(moved, moved / "out")["written"] == 0


@pytest.mark.parametrize("out", [".", "..", "pests"])
def test_the_archive_is_never_written_to(index, moved, out):
    before = contents(moved)
    with pytest.raises(UsageError, match="the archive"):
        index.link(moved, moved / out)
    assert contents(moved) == before


def test_an_archive_that_was_not_indexed(index, root, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "skep.html").write_text("<p>Propolis")
    with pytest.raises(UsageError, match="not in the index"):
        index.link(tmp_path / "other", tmp_path / "out")
    with pytest.raises(UsageError, match="link all of"):
        index.link(root / "site" / "pests", tmp_path / "out")
    with pytest.raises(SourceError, match="no such folder"):
        index.link(tmp_path / "missing", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["out/data/related.json", "moved/related.json", "related.json"])
def test_the_data_file(index, moved, tmp_path, name):
    for _ in range(2):
        index.link(moved, tmp_path / "out", data=tmp_path / name)
    rows = index.sql("""SELECT t.key FROM indexer.links
        JOIN indexer.documents s ON s.id = source_id JOIN indexer.documents t ON t.id = target_id
        WHERE kind = 'related' AND s.key = 'skep.html' AND t.collection = 'site'
        ORDER BY score DESC""")
    lists = json.loads((tmp_path / name).read_text())
    assert [entry["path"] for entry in lists["skep.html"]] == [row["key"] for row in rows] != []
    assert len(lists) == 3


def test_the_data_file_replaces_no_other(index, moved, tmp_path):
    (moved / "menu.json").write_text('{"top": ["Home"]}')
    with pytest.raises(UsageError, match="holds other data"):
        index.link(moved, tmp_path / "out", data=moved / "menu.json")
    assert (moved / "menu.json").read_text() == '{"top": ["Home"]}'


@pytest.mark.parametrize("limit", [10**6, 1000], ids=["edited", "grown past the limit"])
def test_a_changed_page_is_copied_and_counted(index, moved, tmp_path, caplog, monkeypatch, limit):
    monkeypatch.setitem(formats._FORMATS, "html", formats.Format("html", limit))
    (moved / "skep.html").write_text(text := f"<p>Propolis. {PROSE * 20}")
    assert index.link(moved, tmp_path / "out", related=True)["skipped"] == 1
    assert contents(tmp_path / "out")["skep.html"] == text
    assert "skep.html: copied without links: changed since the last run" in caplog.text


def test_a_limit_on_idle_transactions_does_not_end_a_slow_copy(index, root, tmp_path, monkeypatch):
    monkeypatch.setattr(Output, "copy", lambda *arguments: time.sleep(0.15))
    index.sql("SET idle_in_transaction_session_timeout = 100")
    try:
        assert index.link(root / "site", tmp_path)["links"]
    finally:
        index.close()
