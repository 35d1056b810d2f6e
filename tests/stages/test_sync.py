import json
import os

import pytest

from indexer import Index, SourceError, UsageError
from indexer.settings import STAGES
from indexer.sources.pool import Pool
from tests.samples import generated, snapshot

RECORDS = generated(24, subjects=3)


def actions(summary):
    return summary.added, summary.changed, summary.removed


def ids(index):
    return {row["key"]: row["id"] for row in index.documents()}


def versions(index):
    """Each private table's rows by the transaction that wrote them. The lexicon is left out."""
    tables = index.sql(
        """SELECT tablename FROM pg_tables WHERE schemaname = 'indexer_private'
           AND tablename NOT IN ('runs', 'forms', 'terms')"""
    )
    query = "SELECT xmin::text || ctid AS version FROM indexer_private.{tablename}"
    return {t["tablename"]: {r["version"] for r in index.sql(query.format(**t))} for t in tables}


def written(before, after):
    """How many rows are new, for each table that differs."""
    return {name: len(after[name] - before[name]) for name in after if after[name] != before[name]}


@pytest.fixture
def source(index, write_jsonl):
    path = write_jsonl(RECORDS)
    index.run(path)
    return path


def test_archives_of_none_one_and_three_documents(index, write_jsonl, caplog):
    assert index.run(write_jsonl([])).documents == 0
    assert "holds no documents" in caplog.text and not any(snapshot(index).values())

    three = generated(3, subjects=1, vocabulary=8)
    assert index.run(write_jsonl(three[:1])).documents == 1
    assert index.similar("d00000") == []

    assert index.run(write_jsonl(three)).documents == 3
    assert {row["key"] for row in index.similar("d00000")} == {"d00001", "d00002"}


def test_changes_are_found_and_ids_neither_change_nor_return(index, source, write_jsonl):
    before = ids(index)
    last = max(before, key=before.get)
    kept = [record for record in RECORDS if record["id"] != last]
    kept[0] = kept[0] | {"text": "Quite another text about the weather."}
    assert actions(index.run(write_jsonl(kept))) == (0, 1, 1)
    assert ids(index) == {key: number for key, number in before.items() if key != last}

    assert actions(index.run(write_jsonl(RECORDS + generated(1, first=99)))) == (2, 1, 0)
    after = ids(index)
    assert min(after[last], after["d00099"]) > max(before.values())
    assert actions(index.run(rebuild=True)) == (0, 0, 0) and ids(index) == after


def test_a_night_without_changes_writes_nothing(index, source):
    before = versions(index)
    os.utime(source, (0, 0))
    assert actions(index.run()) == (0, 0, 0)
    assert written(before, versions(index)) == {}


def test_a_reformatted_file_rewrites_no_document(index, write_jsonl):
    extra = {"tags": {"b": 1e3, "aa": [1.50, None]}, "n": 1e22}
    records = [record | extra for record in RECORDS]
    index.run(source := write_jsonl(records))
    before = versions(index)
    lines = (json.dumps(one, sort_keys=True, separators=(" ,", ":")) for one in records[::-1])
    source.write_text("\r\n\r\n".join(lines), "utf-8-sig")
    assert actions(index.run()) == (0, 0, 0)
    assert written(before, versions(index)).keys() == {"collections", "fingerprints"}


def test_changed_metadata_writes_one_document_and_analyses_nothing(index, write_jsonl):
    index.run(write_jsonl([RECORDS[0] | {"seen": 1}, *RECORDS[1:]]))
    before = versions(index)
    summary = index.run(write_jsonl([RECORDS[0] | {"seen": True}, *RECORDS[1:]]))
    assert actions(summary) == (0, 1, 0) and "descriptors" not in summary.seconds
    assert written(before, versions(index)) == {"collections": 1, "documents": 1, "fingerprints": 1}


def test_a_changed_text_writes_only_its_own_postings(index, source, write_jsonl):
    before = versions(index)
    index.run(write_jsonl([RECORDS[0] | {"text": RECORDS[0]["text"] + " gybe"}, *RECORDS[1:]]))
    rows = written(before, versions(index))
    own = [row for row in snapshot(index, "postings")["postings"] if row[0] == "archive:d00000"]
    assert rows["documents"] == rows["vectors"] == 1 and 1 <= rows["postings"] <= len(own)


def test_files_are_compared_by_content_and_parsed_only_when_it_changed(
    index, tmp_path, monkeypatch
):
    parsed, parse = [], Pool.parse
    monkeypatch.setattr(Pool, "parse", lambda *given: parsed.append(given[2]) or parse(*given))
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"This is the text called {name}.")
    index.run(tmp_path)
    assert len(parsed) == 3

    parsed.clear()
    os.utime(tmp_path / "a.txt", (0, 0))
    status = (tmp_path / "b.txt").stat()
    (tmp_path / "b.txt").write_text("This is the text called z.")
    os.utime(tmp_path / "b.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert actions(index.run(exclude="c.*")) == (0, 1, 1) and parsed == ["b.txt"]
    index.run(rebuild=True)
    assert sorted(parsed) == ["a.txt", "b.txt", "b.txt"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "x", "text": ', "archive.jsonl, line 24: "),
        ('{"text": "no id"}', "archive.jsonl, line 24: .*id"),
        (json.dumps(RECORDS[5]), "line 24: the id 'd00005' is repeated; .*archive.jsonl, line 4$"),
    ],
)
def test_a_bad_record_leaves_the_index_as_it_was(index, source, write_jsonl, line, message):
    before = versions(index)
    with write_jsonl(RECORDS[2:] + generated(1, first=99)).open("a") as file:
        file.write(line + "\n")
    with pytest.raises(SourceError, match=message) as failure:
        index.run(shard_size=4)
    assert written(before, versions(index)) == {}
    [run] = index.sql("SELECT status, error FROM indexer.runs ORDER BY id DESC LIMIT 1")
    assert run == {"status": "failed", "error": str(failure.value)}


def test_a_dry_run_lists_the_changes_and_writes_nothing(index, source, write_jsonl):
    write_jsonl([RECORDS[1] | {"title": "New"}, *RECORDS[2:], *generated(1, first=99)])
    before = versions(index), index.sql("TABLE indexer.runs")
    assert [tuple(row.values()) for row in index.run(dry_run=True, min_sim2=2, append=False)] == [
        ("archive", "d00000", "removed"),
        ("archive", "d00001", "changed"),
        ("archive", "d00099", "added"),
    ]
    assert len(index.run(write_jsonl(RECORDS, "other.jsonl"), dry_run=True)) == 24
    assert (versions(index), index.sql("TABLE indexer.runs")) == before
    assert actions(index.run()) == (1, 1, 1) and index.run(dry_run=True) == []


def test_a_dry_run_creates_nothing(new_database, write_jsonl, tmp_path):
    source = write_jsonl(RECORDS)
    assert len(Index(tmp_path / "new").run(source, dry_run=True)) == 24
    assert not (tmp_path / "new").exists()
    with Index(new_database()) as index:
        assert len(index.run(source, dry_run=True)) == 24
        assert index.sql("SELECT nspname FROM pg_namespace WHERE nspname ~ 'indexer'") == []


def test_until_stops_after_a_stage_and_the_next_run_catches_up(index, write_jsonl):
    index.run(write_jsonl(RECORDS), until="documents")
    views = "documents", "postings", "edges", "neighbours", "clusters", "links"
    for done, stage in enumerate(STAGES, 1):
        index.run(until=stage)
        filled = [bool(rows) for rows in snapshot(index, *views).values()]
        assert filled == [True] * done + [False] * (len(STAGES) - done)


def test_settings_are_remembered(index, source):
    usual = index.run().edges
    loose = index.run(min_sim2=1).edges
    assert loose > usual and index.run().edges == loose
    assert index.run(preset="default").edges == usual


@pytest.mark.parametrize(
    "mistake",
    [
        {"until": "postings"},
        {"threads": 0},
        {"min_sim2": 0},
        {"min_simm2": 3},
        {"preset": "book"},
        {"collection": ""},
        {"fields": {"body": "Inhalt"}},
        {"date_order": "ymd"},
        {"input_format": "xml"},
        {"query": "SELECT 1", "collection": "both"},
    ],
    ids=str,
)
def test_a_wrong_argument_creates_no_server(write_jsonl, tmp_path, mistake):
    with pytest.raises(UsageError):
        Index(tmp_path / "new").run(write_jsonl(RECORDS), **mistake)
    assert not (tmp_path / "new").exists()
