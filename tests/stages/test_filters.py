"""Filters over several nights. In `generated`, a record's number modulo 8 is its subject."""

import pytest

from indexer import UsageError
from tests.samples import generated

FIRST, SECOND = generated(64), generated(32, seed=1, first=64)


def keys(rows):
    return [row["key"] for row in rows]


@pytest.fixture
def archive(index, write_jsonl):
    index.run(write_jsonl(FIRST), language="en")
    return index


def test_a_night_matches_just_its_new_and_changed_documents(archive, write_jsonl):
    archive.filter_add("keys", "d00000", "d00008", "d00016")
    archive.filter_add("text", texts=FIRST[1]["text"], min_score=0.15)
    archive.filter_add("both", "d00002", texts=[FIRST[3]["text"]])
    archive.filter_reject("both", "d00010")
    changed = [
        one | {"text": one["text"] + " again"} if one["id"] in ("d00000", "d00024") else one
        for one in FIRST
    ]
    changed[32] = changed[32] | {"url": "https://example.org/same-text"}
    run = archive.run(write_jsonl(changed + SECOND)).id
    news = {"d00024", *(one["id"] for one in SECOND)}
    for name in "keys", "text", "both":
        best = archive.filter_preview(name, k=100)
        expected = {
            row["key"]: row["score"] for row in best if row["matches"] and row["key"] in news
        }
        found = {row["key"]: row["score"] for row in archive.filter_matches(name)}
        assert {key: found[key] for key in found if key != "d00000" or name == "keys"} == (
            pytest.approx(expected, abs=1e-6)
        )
        assert expected
    assert {int(key[1:]) % 8 for key in keys(archive.filter_matches("keys"))[:5]} == {0}
    matches = archive.filter_matches()
    assert {row["run_id"] for row in matches} == {run}

    archive.run(rebuild=True)
    assert archive.filter_matches() == []
    assert archive.filter_matches(since=1) == matches


def test_a_preview_without_places_is_empty(archive):
    archive.filter_add("one", "d00000")
    archive.sql("SET statement_timeout = '30s'")
    for k in None, 0, -1:
        assert archive.sql("SELECT * FROM indexer.filter_preview('one', %s::integer)", [k]) == []


def test_matching_catches_up_after_runs_that_stop_early(archive, write_jsonl):
    archive.filter_add("one", "d00000", "d00008", min_score=0.15)
    archive.run(write_jsonl(FIRST + SECOND[:16]), until="documents")
    archive.run(write_jsonl(FIRST + SECOND[1:]), until="edges")
    assert archive.filter_matches(since=1) == []
    archive.run()
    best = archive.filter_preview("one", k=100)
    expected = [row["key"] for row in best if row["matches"] and row["key"] >= SECOND[0]["id"]]
    assert keys(archive.filter_matches()) == expected != []


def test_feedback_moves_a_filter_and_can_be_taken_back(archive, write_jsonl):
    def subjects():
        return {int(key[1:]) % 8 for key in keys(archive.filter_preview("one", k=6))}

    archive.filter_add("one", "d00000", "d00001")
    archive.run(write_jsonl(FIRST + SECOND))
    before = archive.filter_preview("one")
    assert subjects() == {0, 1}
    matched = keys(archive.filter_matches())
    good, bad = ([key for key in matched if int(key[1:]) % 8 == n] for n in (0, 1))
    archive.filter_accept("one", *good)
    archive.filter_reject("one", *bad)
    assert subjects() == {0}
    assert {row["key"] for row in archive.filter_matches() if row["accepted"]} == set(good)
    assert set(keys(archive.filter_matches())) == set(matched) - set(bad)
    [row] = archive.filter_list()
    assert (row["examples"], row["accepted"], row["rejected"]) == (2, len(good), len(bad))
    archive.filter_forget("one", *good, *bad)
    assert archive.filter_preview("one") == before


def test_a_removed_document_leaves_no_trace(archive, write_jsonl):
    archive.filter_add("one", "d00000")
    archive.filter_reject("one", "d00001")
    archive.run(write_jsonl(FIRST + SECOND))
    matched = keys(archive.filter_matches())
    archive.remove("d00000", *matched)
    assert matched
    assert archive.sql("TABLE indexer_private.filter_matches") == []
    assert len(archive.sql("TABLE indexer_private.filter_documents")) == 1
    assert archive.run().added == len(matched) + 1
    assert archive.filter_matches() == archive.filter_preview("one") == []


@pytest.mark.german
def test_a_text_finds_words_that_come_later_also_under_a_new_lexicon(index, write_jsonl, tmp_path):
    index.filter_add("one", texts="Zorblings")
    index.run(write_jsonl([*FIRST, {"id": "a", "text": "Of zorblings"}]), language="en")
    assert keys(index.filter_matches()) == ["a"]
    (tmp_path / "words.txt").write_text("of 5000\nzorbling 2\nzorblings 1\n")
    index.lexicon_import(tmp_path / "words.txt", "en")
    index.run(write_jsonl([*FIRST, {"id": "b", "text": "A zorbling"}]))
    assert keys(index.filter_matches()) == ["b"]


def test_mistakes_change_nothing(archive):
    archive.filter_add("one", "d00000", texts="oboe")
    shown = archive.filter_show("one")
    for mistake, message in [
        (lambda: archive.filter_add("two"), "needs an example"),
        (lambda: archive.filter_add(" ", "d00000"), "1 to 200 characters"),
        (lambda: archive.filter_add("two", "d0000"), "did you mean"),
        (lambda: archive.filter_add("two", texts="?!"), "no word to look for"),
        (lambda: archive.filter_add("two", texts="x" * 1_000_001), "the limit is"),
        (lambda: archive.filter_add("two", texts="oboe", language="fr"), "no lexicon is loaded"),
        (lambda: archive.filter_add("one", min_score=float("nan")), "from 0.001 to 1"),
        (lambda: archive.filter_matches("two"), r"no filter 'two' \(the index has: one\)"),
        (lambda: archive.filter_remove("two"), "no filter 'two'"),
        (lambda: archive.filter_accept("one"), "at least one document"),
        (lambda: archive.filter_reject("one", "d00001", "nowhere"), "no document"),
        (lambda: archive.filter_forget("one", texts=["oboe", "tuba"]), "has no text 'tuba'"),
    ]:
        with pytest.raises(UsageError, match=message):
            mistake()
    assert archive.filter_show("one") == shown
    assert len(archive.filter_list()) == 1
