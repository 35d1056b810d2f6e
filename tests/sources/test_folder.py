import logging
import os

import pytest
from msgspec.structs import replace

from benchmarks.readers import WRITERS, pdf_of
from indexer.errors import SourceError
from indexer.sources import folder, formats
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, MAX_KEY_BYTES, Fingerprints, Problem, Record


def write(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return root


def read(root, before=(), **options):
    keys = {one.fingerprint: one.key for one in before if isinstance(one, Record)}
    problems = {one.fingerprint: one.message for one in before if isinstance(one, Problem)}
    return list(folder.read(root, Options(**options), Fingerprints(keys, problems, 0)))


def keys(root, **options):
    return [one.key for one in read(root, **options)]


def test_what_is_skipped(tmp_path, caplog):
    names = ".git/a.txt .a.txt ~$a.docx db/indexer.lock db/a.txt site/.indexer-output site/a.html"
    names += " b.png c.PNG d.csv z.TXT sub/a.md"
    write(tmp_path, dict.fromkeys(names.split(), "Text."))
    with caplog.at_level(logging.INFO, "indexer"):
        assert keys(tmp_path) == ["z.TXT", "sub/a.md"]
    assert "skipped 2 .png, 1 .csv; to read a file of records (.csv)" in caplog.text


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        ("*.md", "", "a.md old/c.MD x/old/d.md"),
        ("", "old/", "a.md b.txt x/e.txt"),
        ("", "/old", "a.md b.txt x/e.txt x/old/d.md"),
        ("x", "*.txt", "x/old/d.md"),
        ("./x/*.txt", "", "x/e.txt"),
        ("**/old/**", "", "old/c.MD x/old/d.md"),
        ("", "*.md !d.md", "b.txt x/e.txt x/old/d.md"),
        ("x !old", "", "x/e.txt"),
        ("a.md/", "", ""),
    ],
)
def test_patterns(tmp_path, include, exclude, expected):
    write(tmp_path, dict.fromkeys(["a.md", "b.txt", "old/c.MD", "x/e.txt", "x/old/d.md"], "Text."))
    assert keys(tmp_path, include=include.split(), exclude=exclude.split()) == expected.split()


def test_links(tmp_path):
    root = write(tmp_path, {"in/real/a.txt": "Text.", "out/b.txt": "Text."}) / "in"
    links = {"in/alias": "in/real", "in/far": "out", "in/far.txt": "out/b.txt", "in/disk": "gone"}
    for name, target in (links | {"out/loop": "out", "in/near.txt": "in/real/a.txt"}).items():
        (tmp_path / name).symlink_to(tmp_path / target)
    assert keys(root) == ["near.txt", "real/a.txt"]
    followed = ["far.txt", "near.txt", "disk/", "far/b.txt", "real/a.txt"]
    assert keys(root, follow_links=True) == followed


def test_keys_are_composed_and_stay_distinct(tmp_path):
    write(tmp_path, dict.fromkeys(["a\u0308.txt", "o\u0308.txt", "ö.txt"], "Text."))
    found = keys(tmp_path)
    assert {"ä.txt", "ö.txt"} <= set(found)
    assert len(set(found)) == len(list(tmp_path.iterdir()))


def test_known_bytes_are_not_parsed(tmp_path, monkeypatch):
    files = {"a.txt": "Text.", "bad.docx": "Text.", "empty.txt": ""}
    first = read(write(tmp_path, files))
    assert [type(one) for one in first] == [Record, Problem, Record, Problem]
    monkeypatch.delattr(formats, "parse")
    expected = [replace(one, document=None) if isinstance(one, Record) else one for one in first]
    assert read(tmp_path, first) == expected


@pytest.mark.parametrize("remembered", [0, 1])
def test_a_text_free_file_that_is_half_remembered_is_read_again(tmp_path, remembered):
    first = read(write(tmp_path, {"scan.pdf": pdf_of([[]])}))
    assert read(tmp_path, [first[remembered]]) == first


def test_name_bytes_and_options_are_in_the_fingerprint(tmp_path):
    draft = "---\ndraft: true\n---\nText."
    first = read(write(tmp_path, {"a.txt": "One.", "b.txt": "Two.", "d.md": draft}), drafts=True)
    assert [one.key for one in read(tmp_path, first)] == ["a.txt", "b.txt"]
    second = read(write(tmp_path, {"a.txt": "Two.", "c.txt": "One."}), first, drafts=True)
    assert [one.key for one in second if one.document] == ["a.txt", "c.txt"]


def test_files_that_are_not_even_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    (tmp_path / "dangling.txt").symlink_to("nothing")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_DOCUMENT_BYTES + 1)
    assert read(tmp_path) == [
        Problem("dangling.txt", "cannot be read: No such file or directory"),
        Problem("huge.txt", "larger than the limit of 100 MB for one document"),
        Problem("pipe.txt", "not a regular file"),
    ]


def test_a_mailbox_alone_costs_only_its_new_messages(tmp_path):
    old, new = (WRITERS["mbox"](title, ["Text."]) for title in ("Old", "New"))
    path = write(tmp_path, {"mail.mbox": old}) / "mail.mbox"
    assert folder.reads(path)
    [first] = read(path)
    path.write_bytes(new + old)
    added, kept = read(path, [first])
    assert (added.document.title, kept) == ("New", replace(first, document=None))
    assert kept.key.startswith("mail.mbox#")
    path.write_text("Something else")
    assert "not a mailbox" in read(path)[0].message


def test_parse_file(tmp_path):
    write(tmp_path, {"a.md": "---\ndraft: true\n---\nText.", "b.txt": "", "c.png": ""})
    assert [one.body for one in folder.parse_file(tmp_path / "a.md")] == [b"Text."]
    for name, cause in {"b.txt": "no text", "c.png": "kind of file", "d.txt": "No such"}.items():
        with pytest.raises(SourceError, match=cause):
            folder.parse_file(tmp_path / name)


def test_what_sphinx_adds_to_its_pages_is_left_out(tmp_path):
    added = "_sources/a.rst.txt genindex.html genindex-A.html py-modindex.html search.html"
    names = [f"doc/{name}" for name in f"a.html searchindex.js objects.inv {added}".split()]
    write(tmp_path, dict.fromkeys([*names, "search.html", "_sources/b.txt"], "Text."))
    assert keys(tmp_path) == ["search.html", "_sources/b.txt", "doc/a.html"]
    assert keys(tmp_path / "doc", exclude=["!_sources/"]) == ["a.html", "_sources/a.rst.txt"]


def test_a_known_draft_is_not_parsed(tmp_path, monkeypatch):
    write(tmp_path, {"a.md": "---\ndraft: true\n---\nText."})
    first = Fingerprints({}, {}, 0)
    assert list(folder.read(tmp_path, Options(), first)) == []
    second = Fingerprints({}, {}, 0, first.drafts_met)
    assert len(list(folder.read(tmp_path, Options(drafts=True), second))) == 1
    monkeypatch.delattr(formats, "parse")
    assert list(folder.read(tmp_path, Options(), second)) == []
    assert second.drafts_met == first.drafts_met


def test_a_path_too_long_for_a_key_is_a_problem_that_can_be_stored(tmp_path):
    [problem] = read(write(tmp_path, {f"{'ä' * 100}/" * 15 + "a.txt": "Text."}))
    assert "longer than the limit" in problem.message
    assert len(problem.key.encode()) <= MAX_KEY_BYTES
