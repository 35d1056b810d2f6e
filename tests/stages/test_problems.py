import os

import pytest

from tests.samples import generated, snapshot
from tests.text.prose import PROSE, SPACELESS

DAMAGE = bytes(range(256)) * 9


def keys(rows):
    return [row["key"] for row in rows]


@pytest.fixture
def folder(index, tmp_path):
    (tmp_path / "sub").mkdir()
    for name, record in zip(["a", "b", "sub/c"], generated(3, subjects=1), strict=True):
        (tmp_path / f"{name}.txt").write_text(record["text"])
    index.run(tmp_path)
    return tmp_path


def test_an_unreadable_file_keeps_its_last_good_version(index, folder, caplog):
    before, good = snapshot(index), (folder / "a.txt").read_bytes()
    (folder / "a.txt").write_bytes(DAMAGE)
    assert [(r["key"], r["action"]) for r in index.run(dry_run=True)] == [("a.txt", "problem")]
    assert index.run().new_problems == 1 and snapshot(index) == before
    [problem] = index.problems()
    assert f"a.txt in {folder.name}: {problem['message']}" in caplog.text

    for content, rebuild in (DAMAGE, False), (DAMAGE * 2, False), (DAMAGE, True):
        (folder / "a.txt").write_bytes(content)
        summary = index.run(rebuild=rebuild)
        assert (summary.problems, summary.new_problems) == (1, 0)
        assert index.problems() == [problem] and snapshot(index) == before

    (folder / "a.txt").write_bytes(good)
    assert index.run().problems == 0 and snapshot(index) == before
    (folder / "a.txt").write_bytes(DAMAGE)
    assert index.run().new_problems == 1


def test_the_rest_is_indexed_and_a_deleted_file_is_no_problem(index, folder):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and nothing more")
    (folder / "a.txt").write_bytes(DAMAGE)
    (folder / "new.txt").write_text(PROSE["en"])
    assert index.run().added == 1 and keys(index.problems()) == ["a.txt", "broken.pdf"]
    (folder / "broken.pdf").unlink()
    (folder / "a.txt").unlink()
    assert index.run().removed == 1 and index.problems() == []


def test_a_folder_that_cannot_be_listed_keeps_its_documents(index, folder, monkeypatch):
    scandir = os.scandir

    def refusing(path):  # Permissions would not stop root.
        if str(path).rstrip("/").endswith("sub"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert index.run().removed == 0
    assert keys(index.problems()) == ["sub/"] and "sub/c.txt" in keys(index.documents())


def test_a_flood_of_problems_is_logged_in_part(index, folder, caplog):
    for number in range(25):
        (folder / f"x{number}.txt").write_bytes(DAMAGE)
    assert index.run().new_problems == 25
    assert caplog.text.count("binary data") == 20 and "and 5 more problems" in caplog.text
    index.remove(collection=folder.name, everything=True)
    assert index.problems() == []


def test_an_appended_document_keeps_its_problem(index, write_jsonl):
    index.run(write_jsonl([{"id": "zh", "text": SPACELESS["zh"]}]), append=True)
    index.run(write_jsonl(generated(2)))
    assert keys(index.problems()) == ["zh"]
    index.run(write_jsonl([{"id": "zh", "text": PROSE["en"]}]))
    assert index.problems() == []
