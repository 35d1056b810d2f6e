"""Title mentions, and what they do to the ranking."""

import random

import numpy as np
import pytest

from indexer import Index
from indexer.similarity.mentions import raised
from tests import reference
from tests.samples import generated

WORDS = ["oboe", "oboes", "tuba", "zither", "Zither", "lute", "reed"]


def mentions(index):
    rows = index.sql(
        """SELECT a.key AS source, b.key AS target, strength
           FROM indexer_private.mentions, unnest(target_ids, strengths) AS m (target_id, strength),
                indexer.documents a, indexer.documents b
           WHERE a.id = document_id AND b.id = target_id"""
    )
    return {(row["source"], row["target"]): row["strength"] for row in rows}


def plainly(records):
    """At each word the longest title, then on behind it."""
    titles = {}
    for record in records:
        titles.setdefault(tuple(reference.terms(record["title"], "en")), []).append(record["id"])
    found = set()
    for record in records:
        terms = reference.terms(record["text"], "en")
        while terms:
            length = max((len(t) for t in titles if tuple(terms[: len(t)]) == t), default=0)
            found |= {
                (record["id"], key) for key in titles.get(tuple(terms[:length]), []) if length
            }
            terms = terms[max(length, 1) :]
    return {(source, target) for source, target in found if source != target}


@pytest.mark.parametrize("seed", range(3))
def test_mentions_equal_a_plain_longest_match(index, write_jsonl, seed):
    chance = random.Random(seed)

    def words(least, most):
        return " ".join(chance.choices(WORDS, k=chance.randint(least, most)))

    records = [{"id": str(n), "title": words(0, 4), "text": words(5, 25)} for n in range(25)]
    index.run(write_jsonl(records), language="en", shard_size=4)
    assert mentions(index).keys() == plainly(records) != set()


def test_what_makes_a_mention_strong(index, write_jsonl):
    titles = {"rare": "Sackbut (instrument)", "common": "House", "phrase": "House Rules"}
    records = [{"id": key, "title": title, "text": key} for key, title in titles.items()]
    records[0]["aliases"] = ["Sagbutt"]
    texts = ["a Sackbut", "a sackbut", "two sackbuts", "a sagbutt", "a house", "the House Rules"]
    index.run(write_jsonl(records + [{"id": t, "text": t} for t in texts]), language="en")
    found = mentions(index)
    assert found["a Sackbut", "rare"] > found["a sackbut", "rare"] > found["two sackbuts", "rare"]
    assert found["a sagbutt", "rare"] == pytest.approx(found["a sackbut", "rare"])
    assert found["a house", "common"] < found["a sackbut", "rare"]
    assert found["a house", "common"] < found["the House Rules", "phrase"]
    assert ("the House Rules", "common") not in found


def test_a_mention_raises_the_pair_on_both_lists(index, write_jsonl):
    records = generated(40)
    index.run(write_jsonl(records), language="en")
    cosines, found = reference.cosines(records, "en"), mentions(index)
    lifted = 0
    for record in records:
        for row in index.similar(record["id"], 20):
            pair = record["id"], row["key"]
            strength = max(found.get(pair, 0), found.get(pair[::-1], 0))
            assert row["score"] == pytest.approx(
                raised(np.array(cosines[pair]), strength), abs=1e-5
            )
            lifted += row["score"] > cosines[pair] + 0.05
    assert lifted > 20


def test_sql_has_the_same_formula(index):
    query = """SELECT c / 20.0::float8 AS cosine, m / 4.0::float8 AS strength,
                      indexer_private.score(c / 20.0, m / 4.0)
               FROM generate_series(1, 20) c, generate_series(0, 4) m"""
    cosines, strengths, scores = np.array([[*row.values()] for row in index.sql(query)]).T
    np.testing.assert_allclose(scores, raised(cosines, strengths), atol=1e-6)
    assert (scores[cosines < 0.9] < 0.9).all()


def test_old_texts_mention_a_new_title_until_it_changes(index, new_database, english, write_jsonl):
    records = generated(200)
    records[7]["text"] += " on the contrabass sarrusophone"
    index.run(write_jsonl(records), language="en")
    newcomer = {"id": "new", "title": "Contrabass sarrusophone", "text": "A reed instrument."}
    edited, renamed = newcomer | {"text": "Of brass."}, newcomer | {"title": "Sarrusophone makers"}
    for version in [newcomer], [edited], [renamed], [newcomer], []:
        source = write_jsonl(records + version)
        index.run(source)
        assert (("d00007", "new") in mentions(index)) == (version in ([newcomer], [edited]))
    index.run(write_jsonl([*records[1:], newcomer]))
    assert index.similar("new", 1)[0]["key"] == "d00007"
    assert index.similar("d00007", 1)[0]["key"] == "new"
    with Index(new_database(english)) as fresh:
        fresh.run(source, language="en")
        assert mentions(index).keys() == mentions(fresh).keys()


@pytest.mark.german
def test_a_title_that_is_a_common_word_in_the_texts_language_counts_for_little(index, write_jsonl):
    texts = {"de": "Morgen gibt es Zinnober.", "en": "Tomorrow brings es Zinnober."}
    records = [{"id": code, "text": text, "language": code} for code, text in texts.items()]
    index.run(
        write_jsonl([*records, {"id": "es", "title": "es", "text": "A shell.", "language": "en"}])
    )
    found = mentions(index)
    assert found["de", "es"] < found["en", "es"] / 2
