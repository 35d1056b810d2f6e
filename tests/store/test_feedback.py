"""Verdicts on pairs, and the relations of links."""

import psycopg
import pytest

from indexer import DatabaseError, Index, UsageError
from tests.samples import generated, snapshot, url_with


@pytest.fixture
def records():
    records = generated(40, subjects=4)
    return records + [one | {"id": f"{one['id']}-copy"} for one in records]


def best_of(index, key):
    return next(row["key"] for row in index.similar(key) if not row["near_duplicate"])


def without(rows, one, other):
    """A snapshot less the pair and its copies, with the ranks closed up."""

    def stays(a, b):
        return {name.removeprefix("archive:").removesuffix("-copy") for name in (a, b)} != {
            one,
            other,
        }

    ranks = {}
    neighbours = [
        (a, ranks.update({a: ranks.get(a, 0) + 1}) or ranks[a], b, score)
        for a, _, b, score in sorted(rows["neighbours"])
        if stays(a, b)
    ]
    links = [link for link in rows["links"] if stays(*link[:2])]
    return {"neighbours": sorted(neighbours, key=repr), "links": links}


def test_a_rejected_pair_is_out_at_once_and_for_good(index, write_jsonl, records):
    def published():
        return snapshot(index, "neighbours", "links")

    index.run(write_jsonl(records), language="en")
    before = published()
    best = best_of(index, "d00000")
    expected = without(before, "d00000", best)
    assert len(expected["links"]) <= len(before["links"]) - 2

    index.pair_reject(f"{best}-copy", "d00000")
    assert published() == expected
    assert best not in [row["key"] for row in index.similar("d00000-copy", k=30)]
    for options in {}, {"rebuild": True}:
        assert index.run(**options).links == len(index.sql("SELECT 1 FROM indexer.links"))
        assert published() == expected

    index.pair_accept("d00000-copy", best)
    assert [(row["key"], row["accepted"]) for row in index.pair_list()] == [("d00000-copy", True)]
    assert published() == before
    index.pair_reject("d00000", best)
    index.pair_forget(best, "d00000")
    assert index.pair_list() == []
    assert published() == before


def test_a_verdict_follows_its_group_and_goes_with_its_document(index, write_jsonl, records):
    index.run(write_jsonl(records), language="en")
    best = best_of(index, "d00000")
    index.pair_reject("d00000", best)
    summary = index.run(write_jsonl([*records, records[0] | {"id": "a-new-leader"}]))
    assert summary.links == len(index.sql("SELECT 1 FROM indexer.links"))
    pairs = {(a, b) for a, _, b, _ in snapshot(index, "neighbours")["neighbours"]}
    group = {"archive:a-new-leader", f"archive:{best}"}
    assert {a for a, _ in pairs} >= group
    assert all({a, b} != group for a, b in pairs)
    index.remove(best)
    assert index.sql("TABLE indexer_private.pair_feedback") == []


def test_mistakes(index, write_jsonl, records):
    index.run(write_jsonl(records), language="en")
    with pytest.raises(UsageError, match="are the same text"):
        index.pair_reject("d00001", "d00001-copy")
    with pytest.raises(UsageError, match="no document with the key 'd0001'"):
        index.pair_reject("d00002", "d0001")
    with pytest.raises(DatabaseError, match="no document with the key '7'"):
        index.sql("CALL indexer.judge_pair(7, 8, false)")


def test_feedback_waits_for_no_run(index, url, write_jsonl, records):
    index.run(write_jsonl(records), language="en")
    index.filter_add("one", "d00001", "d00002")
    index.pair_accept("d00001", "d00002")
    stages = set()

    def give_feedback(stage, done, total):
        if stage not in stages:
            stages.add(stage)
            with Index(url_with(url, options="-clock_timeout=2s")) as user:
                user.pair_reject("d00001", "d00002")
                user.filter_reject("one", "d00002")
                user.filter_add(stage, "d00002", texts="oboe")
                user.filter_remove(stage)

    kept = [record for record in records if record["id"] != "d00002"]
    index.run(write_jsonl(kept), rebuild=True, progress=give_feedback)
    assert {"descriptors", "links"} <= stages
    assert index.pair_list() == []
    assert [row["key"] for row in index.filter_show("one")] == ["d00001"]


def test_a_reader_gives_feedback_only_with_a_grant_of_its_own(index, url, write_jsonl, records):
    index.run(write_jsonl(records), language="en")
    index.filter_add("one", "d00001")
    index.sql("CREATE ROLE juror LOGIN; CALL indexer.grant_read('juror')")
    try:
        with Index(url_with(url, user="juror", options="-csearch_path=")) as reader:
            assert reader.filter_preview("one") == index.filter_preview("one") != []
            assert not reader.sql(
                """SELECT proname FROM pg_proc
                   WHERE pronamespace = 'indexer'::regnamespace AND provolatile = 'v'
                     AND has_function_privilege(oid, 'EXECUTE')"""
            )
            with pytest.raises(DatabaseError) as refusal:
                reader.pair_reject("d00001", "d00002")
            assert isinstance(refusal.value.__cause__, psycopg.errors.InsufficientPrivilege)
            index.sql("GRANT EXECUTE ON PROCEDURE indexer.judge_pair TO juror")
            reader.pair_reject("d00001", "d00002")
            assert len(reader.pair_list()) == 1
    finally:
        index.sql("DROP OWNED BY juror; DROP ROLE juror")


def test_each_related_link_has_its_relation(index, write_jsonl):
    records = generated(12, subjects=1)
    records += [records[0] | {"id": "twin", "text": records[0]["text"] + " and so on"}]
    records += [records[1] | {"id": "d00001-copy"}]
    index.run(write_jsonl(records), language="en")
    query = """SELECT a.key AS source, b.key AS target, relation FROM indexer.links
               JOIN indexer.documents a ON a.id = source_id
               JOIN indexer.documents b ON b.id = target_id WHERE kind = 'related'"""
    linked = {(row["source"], row["target"]) for row in index.sql(query)}
    named = min(b for a, b in linked if a == "d00001" and (b, a) in linked)
    index.sql("DELETE FROM indexer_private.mentions")
    index.sql(
        """INSERT INTO indexer_private.mentions
           SELECT a.id, ARRAY[b.id], '{0.5}' FROM indexer.documents a, indexer.documents b
           WHERE a.key = 'd00001' AND b.key = %s""",
        [named],
    )
    special = {
        ("d00000", "twin"): "near-duplicate",
        ("twin", "d00000"): "near-duplicate",
        ("d00001", named): "mentioned",
        ("d00001-copy", named): "mentioned",
        (named, "d00001"): "mentions source",
    }
    relations = {(row["source"], row["target"]): row["relation"] for row in index.sql(query)}
    assert relations == dict.fromkeys(linked, "same subject") | special
