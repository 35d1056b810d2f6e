import io
import json
import shutil
import zipfile

import pytest

from indexer import Index
from indexer.errors import DatabaseError, UsageError
from indexer.hypertext.site import listings
from indexer.hypertext.site.addresses import of_document
from indexer.publishing.site import build, reading
from tests.samples import url_with
from tests.site.browsing import ATTACK, Site

LINKS = """SELECT t.collection, t.key, anchor FROM indexer.links
           JOIN indexer.documents s ON s.id = source_id JOIN indexer.documents t ON t.id = target_id
           WHERE s.key = %s AND kind = %s ORDER BY start_offset, score DESC, t.key"""


def hrefs(page, selector):
    return [node.attributes["href"].removeprefix("../../") for node in page.css(selector)]


def test_no_link_is_broken_and_each_document_has_a_page_of_its_own(site, archive):
    site.check_links()
    pages = {name.lower() for name in site.pages if name.startswith("documents/")}
    assert len(pages) == len(archive.index.sql("SELECT id FROM indexer.documents"))
    assert [path.name for path in site.folder.parent.iterdir()] == ["site"]
    assert of_document("files", "de/Größe.txt") == "documents/6c/de-groesse-e157050408.html"
    assert "no readable text" in site.document("scan", "records").text()
    assert "4 March 2021" in site.document("scan", "records").text()
    assert (
        site.document("untitled", "records").css_first("h1").text()
        == "Espresso is brewed under pressure"
    )


def test_a_page_shows_what_the_index_holds(site, archive):
    key = "en/neutron-star.txt"
    page, text = site.document(key), (archive.folder / key).read_text("utf-8")
    assert [p.text() for p in page.css(".text p")] == text.strip().split("\n\n")[1:]
    inline, related = (archive.index.sql(LINKS, [key, kind]) for kind in ("inline", "related"))
    assert inline and [a.text() for a in page.css(".text a")] == [row["anchor"] for row in inline]
    for selector, rows in (".text a", inline), (".related a", related):
        assert hrefs(page, selector) == [of_document(row["collection"], row["key"]) for row in rows]
    for row in inline:
        assert of_document("files", key) in hrefs(site.document(row["key"]), ".backlinks a")
    for row, shown in zip(related, page.css(".related span"), strict=True):
        words = shown.text().split(" · ")
        query = "SELECT term FROM indexer.explain(%s::text, %s::text) WHERE kind = 'term' LIMIT 1"
        [best] = archive.index.sql(query, [key, row["key"]])
        assert all(word in text for word in words)
        assert best["term"][:4].lower() in [word[:4].lower() for word in words]
    topic = site.pages[hrefs(page, ".trail a")[-1]]
    assert f"../{of_document('files', key)}" in hrefs(topic, ".entries a")


def test_hostile_text_stays_text(site):
    for page in site.pages.values():
        assert not page.css("img, [onerror]") and len(page.css("script")) == 1
    page = site.document("../../outside", "records")
    assert page.css_first("h1").text() == ATTACK and ATTACK in page.css_first(".text").text()
    assert hrefs(site.document("Case", "records"), ".original") == [
        f"https://example.org/?{ATTACK}"
    ]
    assert not any(site.document(key, "records").css(".original") for key in ("case", ATTACK))


def test_originals_are_single_indexed_files_that_no_browser_executes(site, archive):
    def original(key):
        [address] = hrefs(site.document(key), ".original")
        return address.rpartition(".")[2], site.files[address]

    for key in "de/lava.txt", "notes.md":
        assert original(key) == ("txt", (archive.folder / key).read_bytes())
    extension, packed = original("page.html")
    assert extension == "zip"
    assert (
        zipfile.ZipFile(io.BytesIO(packed)).read("page.html")
        == (archive.folder / "page.html").read_bytes()
    )
    copies = [content for name, content in site.files.items() if name.startswith("originals/")]
    assert len(copies) == 62 and not any(
        b"Confidential" in one or b"Unfinished" in one for one in copies
    )


def test_an_original_that_changed_is_withheld_and_turning_them_off_lasts(archive, tmp_path, caplog):
    def copies(**options):
        archive.index.site(tmp_path, where="key IN ('de/lava.txt', 'de/maar.txt')", **options)
        return [path.name[:4] for path in tmp_path.glob("originals/*/*")]

    path = archive.folder / "de/lava.txt"
    before = path.read_bytes()
    try:
        path.write_bytes(before + b"Noch geheim.")
        assert len(copies()) == 1 and "lava.txt: not as it was indexed" in caplog.text
    finally:
        path.write_bytes(before)
    assert copies(originals=False) == copies() == []
    assert "Verwandte Dokumente" in Site(tmp_path).document("de/maar.txt").text()


def test_nothing_of_an_unpublished_document_stays(site, archive, tmp_path):
    shutil.copytree(site.folder, out := tmp_path / "site")
    secrets = ["sauerteig", "supernova", "confidential", "pulsar.txt"]
    where = f"title || body || key !~* '{'|'.join(secrets)}' -- 100%"
    labels = archive.index.sql(
        "SELECT string_agg(label || key_terms::text, '') FROM indexer.clusters"
    )
    assert "sauerteig" in str(labels).lower()
    assert archive.index.site(out, where=where)["removed"] > 10
    limited = Site(out)
    limited.check_links()
    for name, content in limited.files.items():
        assert not any(word.encode() in name.encode() + content.lower() for word in secrets), name

    with pytest.raises(UsageError, match="limited by --where"):
        archive.index.site(out, collection="files")
    assert Site(out).files == limited.files
    archive.index.site(out, widen=True, language="en")
    assert Site(out).files == site.files


def test_a_published_copy_stands_in_for_its_original(archive, tmp_path):
    archive.index.site(tmp_path, where="key IN ('zz-copy', 'en/neutron-star.txt')")
    page = Site(tmp_path).document("en/neutron-star.txt")
    assert hrefs(page, ".related a") == hrefs(page, ".map a") == [of_document("records", "zz-copy")]


def test_a_saved_filter_and_a_collection_choose_together(archive, tmp_path):
    index = archive.index
    index.filter_add("stars", "en/pulsar.txt")
    index.filter_reject("stars", "en/supernova.txt")
    index.filter_accept("stars", "de/lava.txt")
    rows = index.sql("SELECT * FROM indexer.filter_preview('stars', 100) WHERE matches")
    keys = {row["key"] for row in rows if row["collection"] == "files"}
    index.site(tmp_path, filter="stars", collection="files")
    pages = {name for name in Site(tmp_path).pages if name.startswith("documents/")}
    assert keys and pages == {
        of_document("files", key) for key in keys | {"en/pulsar.txt", "de/lava.txt"}
    }


def test_shards_and_processes_do_not_matter_and_long_lists_are_paged(
    site, archive, tmp_path, monkeypatch
):
    monkeypatch.setattr(reading, "_SHARD_DOCUMENTS", 25)
    monkeypatch.setattr(reading, "_BLOCK", 16)
    monkeypatch.setattr(build, "_FORK_FROM", 0)
    monkeypatch.setattr(listings, "PAGE_SIZE", 1)
    archive.index.site(tmp_path, language="en")
    paged = Site(tmp_path)
    paged.check_links()
    lists = [page for name, page in paged.pages.items() if name.startswith("a-z/")]
    listed = [href for page in lists for href in hrefs(page, ".entries a")]
    assert sorted(listed) == sorted(hrefs(site.pages["a-z/index.html"], ".entries a"))
    for name in site.files:
        assert name.startswith(("a-z", "topics", ".")) or paged.files[name] == site.files[name]


def test_a_rerun_writes_only_what_changed(site, archive, tmp_path):
    shutil.copytree(site.folder, out := tmp_path / "site")
    (out / "CNAME").write_text("mine")
    assert archive.index.site(out, language="en")["written"] == 0
    archive.index.site(out, language="en", where="key <> 'scan'")
    after = Site(out).files
    changed = {name for name in site.files if after.get(name) != site.files[name]}
    assert {name for name in changed if name.startswith("documents/")} == {
        of_document("records", "scan")
    }
    assert after["CNAME"] == b"mine"


def test_templates_can_be_extended_and_a_mistake_in_one_is_placed(archive, tmp_path, cli):
    (mine := tmp_path / "mine").mkdir()
    (mine / "custom.css").write_text(":root { --accent: teal }")
    template = '{% extends "default/base.html" %}\n'
    template += "{% block footer %}<footer>{{ NAME }}</footer>{% endblock %}"
    (mine / "base.html").write_text(template.replace("NAME", "site_title"))
    options = "--templates", mine, "--title", "<Ours>", "--where", "false", "--format", "json"
    [result] = json.loads(cli("site", "out", *options, "--db", archive.url).stdout)
    empty = Site(tmp_path / "out")
    empty.check_links()
    assert (result["documents"], result["address"]) == (0, (empty.folder / "index.html").as_uri())
    assert {page.css_first("footer").text() for page in empty.pages.values()} == {"<Ours>"}
    assert empty.files["style.css"].endswith(b"teal }")
    for content, message in [
        (template, r"base\.html, line 2: 'NAME' is undefined"),
        (template.replace("default/", ""), r"base\.html, line 1: it uses itself"),
        (template.replace("NAME", "'Größe'"), r"^\S*mine/base\.html: save it as UTF-8$"),
    ]:
        (mine / "base.html").write_text(content, "latin-1")
        with pytest.raises(UsageError, match=message):
            archive.index.site(empty.folder, where="false", templates=mine)
    with pytest.raises(UsageError, match="--templates a folder of its own"):
        archive.index.site(empty.folder, where="false", templates=empty.folder)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": " "}, "--where is empty"),
        ({"collection": []}, "--collection is empty"),
        ({"filter": ""}, "no filter"),
        ({"where": "titel = 1"}, 'column "titel" does not exist'),
        ({"where": "true); COMMIT; SELECT (1"}, "multiple commands"),
        ({"collection": "other"}, "no collection 'other'"),
        ({"language": "fr"}, "en or de"),
        ({"templates": "missing"}, "no such folder"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(archive, tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        archive.index.site(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_folder_of_a_source_is_refused(archive):
    for out in archive.folder, archive.folder / "de", archive.folder.parent:
        with pytest.raises(UsageError, match="holds sources"):
            archive.index.site(out)


def test_a_reading_role_is_told_what_it_lacks(archive, tmp_path):
    archive.index.sql("CREATE ROLE site_reader LOGIN; CALL indexer.grant_read('site_reader')")
    url = url_with(archive.url, options="-crole=site_reader")
    with Index(url) as index, pytest.raises(DatabaseError, match="needs the private tables"):
        index.site(tmp_path)
