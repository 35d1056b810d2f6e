import io
import json
import shutil

import pytest

from indexer import RemovalError, SourceError, UsageError
from tests.samples import generated, snapshot

RECORDS = generated(8, subjects=2)


def sizes(index):
    return {row["name"]: row["documents"] for row in index.collections()}


@pytest.fixture
def pipe(monkeypatch):
    def pipe(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return "-"

    return pipe


@pytest.fixture
def two(index, write_jsonl):
    """Two collections that share the key d00003."""
    index.run(
        write_jsonl(RECORDS[:4], "a.jsonl"), write_jsonl(generated(4, 1, 2, first=3), "b.jsonl")
    )


@pytest.fixture
def folder(index, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for record in RECORDS[:4]:
        (folder / f"{record['id']}.txt").write_text(record["text"])
    index.run(folder)
    return folder


def test_a_bare_run_needs_a_collection(index):
    with pytest.raises(UsageError, match="no collection yet"):
        index.run()


def test_a_bare_run_syncs_all_and_a_named_one_only_its_own(index, two, write_jsonl):
    assert sizes(index) == {"a": 4, "b": 4}
    write_jsonl(RECORDS[:5], "a.jsonl")
    write_jsonl(RECORDS[3:8], "b.jsonl")
    index.run(collection="b")
    assert sizes(index) == {"a": 4, "b": 5}
    index.run()
    assert sizes(index) == {"a": 5, "b": 5}
    with pytest.raises(UsageError, match=r"no collection 'c' \(the index has: a, b\)"):
        index.run(collection="c")


def test_options_are_not_spread_over_all_collections(index, two):
    for options in {"language": "de"}, {"append": False}, {"fields": {"text": "title"}}:
        with pytest.raises(UsageError, match="say with --collection"):
            index.run(**options)


def test_one_missing_source_stops_all_collections(index, two, write_jsonl, tmp_path):
    write_jsonl(RECORDS[:5], "a.jsonl")
    (tmp_path / "b.jsonl").unlink()
    with pytest.raises(SourceError, match=r"b\.jsonl: no such file"):
        index.run()
    assert sizes(index) == {"a": 4, "b": 4}


def test_sources_and_options_are_remembered_until_cleared(index, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert index.run("notes/", exclude=["*3.txt"]).documents == 3
    monkeypatch.chdir(folder)
    assert index.run().documents == index.run(".").documents == 3
    [row] = index.collections()
    assert (row["sources"], row["options"]) == ([str(folder)], {"exclude": ["*3.txt"]})
    assert index.run(exclude=[]).documents == 4


def test_several_sources_can_make_one_collection(index, write_jsonl):
    first, second = write_jsonl(RECORDS[:4], "1.jsonl"), write_jsonl(RECORDS[4:], "2.jsonl")
    index.run(first, second, collection="all")
    before = index.documents()
    write_jsonl(RECORDS[:2], "1.jsonl")
    write_jsonl(RECORDS[2:], "2.jsonl")
    index.run(first)
    assert sizes(index) == {"all": 8} and index.documents() == before
    write_jsonl(RECORDS[:3], "1.jsonl")
    with pytest.raises(SourceError, match=r"2\.jsonl, line 1: .* repeated; .*1\.jsonl, line 3"):
        index.run()


def test_another_source_under_a_remembered_name_must_be_named(index, write_jsonl):
    index.run(write_jsonl(RECORDS))
    before = index.documents()
    moved = write_jsonl(RECORDS, "moved/archive.jsonl")
    with pytest.raises(UsageError, match="pass --collection archive to change its source"):
        index.run(moved)
    index.run(moved, collection="archive")
    assert index.collections()[0]["sources"] == [str(moved)] and index.documents() == before
    with pytest.raises(UsageError, match="the collection 'x' comes from"):
        index.run(write_jsonl([], "1/x.jsonl"), write_jsonl([], "2/x.jsonl"))


def test_an_ambiguous_key_needs_its_collection(index, two):
    with pytest.raises(UsageError, match=r"'d00003' is in several collections \(a, b\)"):
        index.similar("d00003")
    with pytest.raises(UsageError, match="several collections"):
        index.remove("d00003")
    assert "b" in {row["collection"] for row in index.similar("d00003", collection="a")}
    index.remove("d00003", collection="b")
    assert sizes(index) == {"a": 4, "b": 3} and index.similar("d00003")


def test_an_unknown_key_gets_a_suggestion(index, folder):
    with pytest.raises(UsageError, match=r"did you mean 'd00001\.txt'\?"):
        index.similar("D00001")


def test_append_keeps_what_leaves_the_feed(index, write_jsonl):
    index.run(write_jsonl(RECORDS[:5]), append=True)
    summary = index.run(write_jsonl([RECORDS[4] | {"title": "Corrected"}, RECORDS[5]]))
    assert (summary.added, summary.changed, summary.documents) == (1, 1, 6)
    assert index.run(write_jsonl([])).documents == index.run(rebuild=True).documents == 6
    write_jsonl(RECORDS[:4])
    assert index.run().removed == 0 and index.run(append=False).removed == 2


def test_stdin_is_a_collection_that_a_bare_run_leaves_alone(index, pipe):
    lines = [json.dumps(record) + "\n" for record in RECORDS]
    index.run(pipe("".join(lines)), collection="piped")
    index.run(pipe("id;text\n1;The first row of the table\n"), input_format="csv")
    assert sizes(index) == {"piped": 8, "stdin": 1}
    assert index.run().documents == 9
    assert index.run(pipe("".join(lines[1:])), collection="piped").removed == 1
    with pytest.raises(RemovalError, match=r"^stdin holds no documents"):
        index.run(pipe(""), collection="piped")


def test_a_removed_document_is_gone_until_its_source_is_synced(index, write_jsonl):
    index.run(write_jsonl(RECORDS))
    with pytest.raises(UsageError, match="no document with the key 'nope'"):
        index.remove("d00001", "nope")
    assert index.remove("d00001", "d00002").removed == 2
    assert "d00001" not in repr(snapshot(index))
    assert index.run().added == 2


def test_a_removed_collection_is_forgotten(index, two):
    for arguments in {}, {"collection": "a"}, {"everything": True}:
        with pytest.raises(UsageError, match="name the keys"):
            index.remove(**arguments)
    assert index.remove(collection="a", everything=True).removed == 4
    assert index.run().added == 0 and sizes(index) == {"b": 4}


def test_half_may_go_but_no_more(index, write_jsonl):
    index.run(write_jsonl(RECORDS))
    before = snapshot(index)
    source = write_jsonl(RECORDS[:3] + generated(20, first=100))
    for dry_run in False, True:
        with pytest.raises(RemovalError, match=r"^5 of the 8 documents .* --allow-removal$"):
            index.run(source, dry_run=dry_run)
    assert snapshot(index) == before
    assert index.run(write_jsonl(RECORDS[:4])).removed == 4
    assert index.run(write_jsonl(RECORDS[:1]), allow_removal=True).removed == 3
    with pytest.raises(RemovalError):  # The flag is not remembered.
        index.run(write_jsonl(RECORDS[1:]))


def test_an_unmounted_disk_does_not_empty_the_index(index, folder):
    shutil.rmtree(folder)
    with pytest.raises(SourceError, match=r"no such file or folder; .* --allow-removal"):
        index.run()
    folder.mkdir()
    with pytest.raises(RemovalError, match="notes holds no documents"):
        index.run()
    folder.rmdir()
    with pytest.raises(SourceError, match=r"typo: no such file or folder$"):
        index.run(folder.with_name("typo"), collection="notes", allow_removal=True)
    assert sizes(index) == {"notes": 4}
    assert index.run(allow_removal=True).removed == 4 and not any(snapshot(index).values())


def test_a_small_empty_source_among_several_stops_the_run(index, write_jsonl):
    sources = write_jsonl(RECORDS[:7], "1.jsonl"), write_jsonl(RECORDS[7:], "2.jsonl")
    index.run(*sources, collection="all")
    write_jsonl([], "2.jsonl")
    with pytest.raises(RemovalError, match=r"2\.jsonl holds no documents"):
        index.run()
