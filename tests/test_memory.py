import re

import pytest

import indexer
from tests.samples import ROOT, generated, snapshot

FOOTER = " Please write to the editors about any mistake that you find."


def test_texts_in_memory_relate_as_in_an_index(index, write_jsonl):
    records = generated(45, seed=5)[::-1]
    for record, mentioned in zip(records[:15], records[15:], strict=False):
        record["text"] += f" {mentioned['title']}.{FOOTER}"
    records.append(records[3] | {"id": "copy"})
    index.run(write_jsonl(records), language="en", min_sim2=2)
    graph = indexer.relate(records, "en", min_sim2=2)

    keys, stored = graph.keys, snapshot(index, "edges", "neighbours")
    assert keys[graph.leaders[3]] == "copy"

    def key(name):
        return next(key for key in keys if name.endswith(key))

    assert (
        {(*sorted([keys[a], keys[b]]), *sims) for a, b, *sims in graph.edges.tolist()}
        == {(key(a), key(b), *sims) for a, b, *sims in stored["edges"]}
        != set()
    )
    assert {
        (keys[row], place + 1, keys[other]): graph.scores[row, place]
        for row, others in enumerate(graph.neighbours)
        for place, other in enumerate(others[others >= 0])
    } == pytest.approx({(key(a), rank, key(b)): s for a, rank, b, s in stored["neighbours"]})


def test_the_manuals_example_runs(capsys):
    exec(
        re.search("```python(.*?)```", (ROOT / "docs/in-memory.md").read_text("utf-8"), re.S)[1], {}
    )
    assert capsys.readouterr().out.startswith("lava etna")


def test_strings_go_by_position_and_their_language_is_detected():
    graph = indexer.relate(["The volcano spews lava.", "", "Bees make honey.", "A volcano is hot."])
    assert graph.keys == ["0", "1", "2", "3"]
    assert graph.neighbours[:, 0].tolist() == [3, -1, -1, 0]
    assert indexer.relate([]).neighbours.shape == (0, 20)


@pytest.mark.parametrize(
    ("documents", "message"),
    [("one text", "list of texts"), ([{"id": 1, "text": "a"}] * 2, "2 texts have the id '1'")],
)
def test_mistakes(documents, message):
    with pytest.raises(indexer.IndexerError, match=message):
        indexer.relate(documents, "en")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": -1}, "threads must be 1 or more"),
        ({"neighbours": "3"}, "from 1 to 200, not '3'"),
        ({"duplicates": "no"}, "must be True or False"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(indexer.UsageError, match=message):
        indexer.relate([], "en", **options)
