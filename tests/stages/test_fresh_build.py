"""What a first run stores, against the plain reference."""

import pytest

from indexer import Index
from tests import reference
from tests.samples import EXAMPLES, generated, snapshot


@pytest.mark.parametrize("settings", [{}, {"ceiling": 4}, {"preset": "paper", "min_sim2": 1}])
@pytest.mark.german
def test_postings_and_edges_equal_the_reference(index, settings):
    index.run(EXAMPLES, **settings)
    described = {
        f"archive:{row['key']}": reference.descriptors(
            f"{row['title']} {row['body']}", row["key"][:2]
        )
        for row in index.sql("SELECT key, title, body FROM indexer.documents")
    }
    stored = snapshot(index, "postings", "edges")
    assert len(described) == 60
    assert {row[:3] for row in stored["postings"]} == {
        (name, *descriptor) for name, own in described.items() for descriptor in own.items()
    }
    expected = reference.edges(described, settings.get("min_sim2", 4), settings.get("ceiling", 0))
    assert len(expected) > 100
    assert {row[:2]: row[2:] for row in stored["edges"]} == expected
    assert not index.sql("SELECT 1 FROM indexer.edges WHERE source_id >= target_id")
    assert all(row[3] for row in stored["postings"]) == ("ceiling" not in settings)


def test_scores_equal_the_reference_and_sharing_a_word_is_enough(index, write_jsonl):
    records = [record | {"title": ""} for record in generated(40)]
    records += [
        {"id": "x", "title": "", "text": "Zorblatt"},
        {"id": "y", "title": "", "text": "zorblatt quuxly"},
        {"id": "alone", "title": "", "text": "frobnitzel"},
    ]
    index.run(write_jsonl(records), language="en")
    expected = reference.cosines(records, "en")
    rows = snapshot(index, "neighbours")["neighbours"]
    for name, _, other, score in rows:
        assert score == pytest.approx(expected[name[8:], other[8:]], abs=1e-5)
    assert {name[8:] for name, *_ in rows} == {key for key, _ in expected}


def test_results_do_not_depend_on_threads_shard_size_or_order(new_database, english, write_jsonl):
    records = generated(300)
    for record in records[::5]:
        record["text"] += "\nPrinted on recycled papyrus by the cooperative of scriveners."
    records += [record | {"id": f"copy of {record['id']}"} for record in records[:7]]
    results = []
    for threads, shard_size, step in (1, 2048, 1), (3, 7, 1), (2, 64, -1):
        with Index(new_database(english)) as index:
            index.run(write_jsonl(records[::step]), threads=threads, shard_size=shard_size)
            results.append(snapshot(index))
    assert all(results[0].values())
    assert results[0] == results[1] == results[2]


@pytest.mark.german
def test_the_example_archive_falls_into_its_six_subjects(index):
    summary = index.run(EXAMPLES)
    clusters = index.sql("SELECT label, size FROM indexer.clusters")
    assert [cluster["size"] for cluster in clusters] == [10] * 6
    labels = [cluster["label"].lower() for cluster in clusters]
    for word in "teig", "magma", "biene", "coffee", "star", "sail":
        assert sum(word in label for label in labels) == 1
    for view in "documents", "postings", "edges", "clusters", "links":
        assert index.sql(f"SELECT count(*) FROM indexer.{view}") == [
            {"count": getattr(summary, view)}
        ]


@pytest.mark.german
def test_related_links_are_the_strong_among_the_best_five(index):
    index.run(EXAMPLES, min_link_score=0.4)
    stored = snapshot(index, "neighbours", "links")
    best = [(a, b, "related", score) for a, rank, b, score in stored["neighbours"] if rank <= 5]
    assert set(stored["links"]) == {link for link in best if link[3] >= 0.4} != set(best)
