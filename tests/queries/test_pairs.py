"""The measures, and the explanation of a score."""

import pytest
from pytest import approx  # noqa: PT013

from indexer import UsageError
from tests.queries.brute_force import BruteForce
from tests.samples import generated

MEASURES = ["score", "sim1", "sim2", "jaccard", "dice", "overlap", "tfidf", "tfidf_lexicon"]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_measure_ranks_and_compares_as_defined(archive, brute_force, measure):
    values = brute_force.measure(measure, "70")
    rows = archive.similar(70, measure=measure)
    scores = brute_force.scores("70")
    pool = sorted(scores, key=scores.get)[-200:] if measure.startswith("tfidf") else values
    best = sorted((values[key] for key in pool), reverse=True)[:10]
    assert [row["score"] for row in rows] == approx(best, abs=1e-5)
    if measure in ("sim1", "sim2"):
        assert [row["key"] for row in rows] == sorted(values, key=lambda n: (-values[n], n))[:10]
    shared = brute_force.measure("sim2", "70")
    assert [row["sim2"] for row in rows] == [shared.get(row["key"], 0) for row in rows]
    for other in rows[0]["key"], "40", "71":
        compared = {row["measure"]: row["value"] for row in archive.compare(70, other)}
        assert list(compared) == MEASURES
        assert compared[measure] == approx(values.get(other, 0), abs=1e-5)


def test_the_shares_add_up_to_the_stored_score(archive, brute_force):
    for key in "3", "77", "500":
        for row in archive.similar(key, 5):
            parts = archive.explain(key, row["key"])
            assert sum(part["share"] for part in parts) == approx(row["score"], abs=1e-5)
            terms = [part for part in parts if part["kind"] == "term"]
            assert len(terms) >= len(row["shared_terms"]) > 0
            assert terms[0]["term"] in row["shared_terms"]
            one, other = brute_force.classes[key], brute_force.classes[row["key"]]
            assert sorted(
                (t["class"], t["other_class"]) for t in terms if t["descriptor"]
            ) == sorted((one[term], other[term]) for term in one.keys() & other.keys())


def test_a_mention_counts_in_either_direction_and_has_its_share(index, write_jsonl):
    records = generated(30, subjects=2)
    index.run(write_jsonl(records), language="en", neighbours=1)
    one, _, other, *_ = (row["id"] for row in index.documents())
    index.sql("DELETE FROM indexer_private.mentions")
    plain = sum(part["share"] for part in index.explain("d00000", "d00002"))
    index.sql("INSERT INTO indexer_private.mentions VALUES (%s, %s, '{0.5}')", [one, [other]])
    score = BruteForce(index).scores("d00000")["d00002"]
    assert score > plain + 0.01
    for kind, *pair in ("mentions", "d00000", "d00002"), ("mentioned", "d00002", "d00000"):
        [mention] = [part for part in index.explain(*pair) if part["kind"] != "term"]
        assert (mention["kind"], mention["term"]) == (kind, records[2]["title"])
        assert mention["share"] == approx(score - plain, abs=1e-5)
        found = {row["key"]: row["score"] for row in index.similar(pair[0], 30)}
        assert found[pair[1]] == approx(score, abs=1e-5)


def test_a_pair_with_an_unknown_key(archive):
    assert archive.sql("SELECT * FROM indexer.explain(1, 9999)") == []
    assert archive.sql("SELECT * FROM indexer.compare('x', '1')") == []
    assert archive.explain(1, 61, "small", "large") == archive.explain(1, 61) != []
    for method in archive.explain, archive.compare:
        with pytest.raises(UsageError, match="key '61'"):
            method(1, 61, "small")
