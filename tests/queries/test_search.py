"""Rankings under filters, against a comparison of each document with each."""

import json
import random
from collections import Counter
from datetime import date

import pytest
from pytest import approx  # noqa: PT013

from indexer import UsageError
from tests.queries.brute_force import BruteForce, unit
from tests.samples import generated

KEYS = [str(number) for number in random.Random(0).sample(range(900), 6)]
FILTERS = [
    ({}, lambda row: True),
    ({"within_collection": "small"}, lambda row: row["collection"] == "small"),
    ({"within_collection": "large", "language": "en"}, lambda row: row["collection"] == "large"),
    ({"language": "de"}, lambda row: False),
    ({"published_from": "2021-03-01"}, lambda row: row["published"] >= date(2021, 3, 1)),
    (
        {"published_from": date(2020, 1, 8), "published_to": date(2020, 1, 15)},
        lambda row: date(2020, 1, 8) <= row["published"] <= date(2020, 1, 15),
    ),
    ({"metadata": {"desk": 3}}, lambda row: row["metadata"]["desk"] == 3),
    ({"metadata": {"tags": [1]}}, lambda row: 1 in row["metadata"]["tags"]),
    ({"ids": range(0, 1000, 2)}, lambda row: row["id"] % 2 == 0),
    ({"ids": range(800, 9000)}, lambda row: row["id"] >= 800),  # Too many to list beforehand.
    (
        {"ids": range(400), "metadata": {"desk": 0}},
        lambda row: row["id"] < 400 and row["metadata"]["desk"] == 0,
    ),
    ({"ids": []}, lambda row: False),
]


def assert_best(rows, expected, k):
    assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
    assert len({row["key"] for row in rows}) == len(rows)
    scores = [row["score"] for row in rows]
    assert scores == approx([expected[row["key"]] for row in rows], abs=1e-5)
    assert scores == approx(sorted(expected.values(), reverse=True)[:k], abs=1e-5)


@pytest.mark.parametrize(("filters", "passes"), FILTERS)
def test_a_filter_gives_the_best_that_pass(archive, brute_force, filters, passes):
    for key, k in zip(KEYS, [1, 3, 10, 10, 30, 2000], strict=True):
        scores = brute_force.scores(key).items()
        expected = {other: score for other, score in scores if passes(brute_force.documents[other])}
        assert_best(archive.similar(key, k, **filters), expected, k)


def test_a_minimum_score_cuts_the_ranking(archive, brute_force):
    for key, kept in zip(KEYS, [1, 3, 5, 12, 25, 39], strict=True):
        scores = brute_force.scores(key)
        lowest = sum(sorted(scores.values(), reverse=True)[kept - 1 : kept + 1]) / 2
        assert_best(archive.similar(key, 40, min_score=lowest), scores, kept)


def test_recent_documents_move_up(archive, brute_force):
    newest = max(row["published"] for row in brute_force.documents.values())
    scores = brute_force.scores(KEYS[0])

    def preference(key):
        age = (newest - brute_force.documents[key]["published"]).days
        return scores[key] * (1 + 0.5 ** (age / 200))

    rows = archive.similar(KEYS[0], half_life=200)
    assert [row["key"] for row in rows] == sorted(scores, key=preference, reverse=True)[:10]
    assert [row["key"] for row in rows] != [row["key"] for row in archive.similar(KEYS[0])]
    assert [row["score"] for row in rows] == approx([scores[row["key"]] for row in rows], abs=1e-5)


def test_examples_and_counter_examples_combine(archive, brute_force):
    liked, unliked, vector = ["1", "2"], ["31", "61"], Counter()
    for keys, share in (liked, 1 / 2), (unliked, -1 / 4):
        for key in keys:
            vector.update({term: share * one for term, one in brute_force.weights[key].items()})
    scores = brute_force.scores_for(unit(vector))
    expected = {key: score for key, score in scores.items() if key not in liked + unliked}
    for k in 10, 2000:
        assert_best(archive.similar(liked, k, unlike=unliked), expected, k)


def test_texts_are_examples_too(archive, brute_force):
    def text(key):
        return "{title} {body}".format_map(brute_force.documents[key])

    def subjects(*key, **examples):
        return {int(row["key"]) % 30 for row in archive.similar(*key, **examples)}

    for key in KEYS:
        assert archive.similar(text=text(key))[0]["key"] == key
    assert subjects("1", text=text("2"), k=20) == {1, 2}
    assert subjects(["1", "2"], unlike_text=[text("2"), text("32")], k=5) == {1}
    rows = archive.sql(
        "SELECT * FROM indexer.similar_to_text(%s, 4, metadata => %s)",
        [text("1"), json.dumps({"desk": 2})],
    )
    assert [int(row["key"]) % 7 for row in rows] == [2] * 4
    assert archive.similar(text="") == archive.similar(text="qqxqq") == []


def test_keys_of_any_type_and_collation(archive):
    expected = archive.similar(42)
    assert len(expected) == 10
    for key in "42", "42::bigint", "'42'", "'42'::varchar", "'42' COLLATE \"POSIX\"":
        query = f"""SELECT s.* FROM (SELECT {key} AS key) mine,
                    indexer.similar_documents(mine.key, 10, 'small', language => 'en') s"""
        assert archive.sql(query) == expected
    assert archive.sql("SELECT * FROM indexer.similar_to_examples('{42,unknown}')") == expected
    assert archive.sql("SELECT * FROM indexer.similar_documents(gen_random_uuid())") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "name a KEY"),
        ({"key": 8999}, "key '8999'; did you mean '899'"),
        ({"key": [1, "x"]}, "key 'x'"),
        ({"key": 1, "unlike": "x"}, "key 'x'"),
        ({"key": 1, "within_collection": "x"}, "no collection 'x'"),
        ({"text": "oboe", "collection": "small"}, "--within-collection"),
        ({"key": 1, "measure": "cosine"}, "unknown measure 'cosine'; choose from score, sim1"),
        ({"key": [1, 2], "measure": "dice"}, "several examples"),
        ({"key": 1, "half_life": 0}, "half_life must be"),
        ({"key": 1, "near_duplicates": -5}, "must not be negative"),
        ({"key": 1, "published_to": "May"}, "YYYY-MM-DD"),
        ({"key": 1, "metadata": "desk"}, "must be an object"),
        ({"key": 1, "since": 3}, "unknown option 'since'"),
        ({"text": ["oboe"] * 1001}, "at most 1,000 examples"),
    ],
)
def test_a_mistake_is_named(archive, arguments, message):
    with pytest.raises(UsageError, match=message):
        archive.similar(**arguments)


def test_outdated_entries_of_a_night_mislead_no_search(index, write_jsonl):
    records = generated(400, subjects=20)
    index.run(write_jsonl(records), language="en")
    records[20]["text"], records[1]["text"] = "oboe", records[0]["text"] + " oboe"
    del records[40]
    index.run(write_jsonl(records + generated(5, seed=1, subjects=20, first=400)))
    assert_best(index.similar("d00000", 30), BruteForce(index).scores("d00000"), 30)


def test_the_stored_neighbours_answer_without_a_search(index, write_jsonl):
    index.run(write_jsonl(generated(60)), language="en", until="neighbours")
    expected = index.similar("d00001")
    index.sql("ALTER TABLE indexer_private.term_lists RENAME TO out_of_reach")
    assert len(expected) == 10
    assert index.similar("d00001") == expected


def test_stored_frequencies_fit_the_vectors_and_are_looked_up_where_they_cannot(index, write_jsonl):
    def unfitting():
        return index.sql(
            """SELECT document_id FROM indexer_private.vectors
               LEFT JOIN indexer_private.norms USING (document_id)
               WHERE frequencies IS DISTINCT FROM indexer_private.looked_up_frequencies(terms)"""
        )

    records = generated(400, subjects=2)
    index.run(write_jsonl(records), language="en", until="neighbours")
    records[3]["text"] += " oboe"
    index.run(write_jsonl(records[1:] + generated(5, seed=1, first=400)), until="neighbours")
    assert unfitting() == []
    expected = index.similar("d00003")
    index.sql("UPDATE indexer_private.norms SET frequencies = substr(frequencies, 4)")
    assert len(unfitting()) == 404
    assert index.similar("d00003") == expected


def test_a_sample_tells_a_wide_filter_from_a_narrow_one(archive):
    def many_pass(most, collection):
        query = "SELECT indexer_private.many_pass(%s, %s, NULL, NULL, NULL, NULL)"
        return archive.sql(query, [most, collection])[0]["many_pass"]

    assert many_pass(100, "large")
    assert not many_pass(100, "small")
    assert not many_pass(850, "large")


def test_an_index_that_was_never_ranked_says_so(index, write_jsonl, caplog):
    index.run(write_jsonl(generated(16)), until="edges")
    assert index.similar("d00000") == [] and "--until" in caplog.text
    index.run()
    caplog.clear()
    assert index.similar(text="zzzz") == [] and not caplog.text
