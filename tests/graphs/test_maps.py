"""Maps and GraphML against the public views."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from indexer import Index, UsageError
from indexer.publishing import columns
from indexer.publishing.graph import Shown, load_graph
from tests.cli.conftest import command  # noqa: F401

SVG, GRAPHML = "{http://www.w3.org/2000/svg}", "{http://graphml.graphdrawing.org/xmlns}"


def nodes_of(svg):
    """Each node's element by its key, the start first."""
    nodes = [one for one in ElementTree.fromstring(svg) if one.tag in (SVG + "a", SVG + "g")]
    return {re.search("key: (.*)", node.findtext(SVG + "title"))[1]: node for node in nodes}


def read_graphml(text):
    graph = ElementTree.fromstring(text).find(GRAPHML + "graph")
    nodes, edges = {}, {}
    for element in graph:
        data = {one.get("key"): one.text for one in element}
        if element.tag == GRAPHML + "node":
            nodes[int(element.get("id"))] = data
        else:
            edges[frozenset(int(element.get(end)) for end in ("source", "target"))] = data
    assert len(nodes) + len(edges) == len(graph)
    return nodes, edges


@pytest.mark.parametrize("step", [1, 2])
def test_the_loaded_graph_is_that_of_the_published_documents(connection, monkeypatch, step):
    monkeypatch.setattr(columns, "_BLOCK_DOCUMENTS", 7)
    rows = connection.execute(
        "SELECT id, coalesce(duplicate_of, id), key FROM indexer.documents ORDER BY key, collection"
    ).fetchall()
    # With the second step, two copies are published and their leaders are not.
    published = {
        one: leader
        for place, (one, leader, key) in enumerate(rows)
        if step == 1 or "copy" in key or (place % 2 and key not in ("d00006", "d00009"))
    }
    stand_ins = {leader: one for one, leader in reversed(published.items())}
    edges = {
        frozenset(pair): sim2
        for *pair, sim2 in connection.execute(
            "SELECT source_id, target_id, sim2 FROM indexer.edges"
        )
        if stand_ins.keys() >= set(pair)
    }
    counts = Counter(end for pair in edges for end in pair)
    lists = {one: [] for one, _, _ in rows}
    for one, other, score in connection.execute(
        "SELECT document_id, neighbour_id, score FROM indexer.neighbours ORDER BY rank"
    ):
        if one in published and other in stand_ins:
            sim2 = edges.get(frozenset([published[one], other]), 0)
            lists[one].append((stand_ins[other], pytest.approx(score), sim2))
    graph = load_graph(connection, None if step == 1 else Shown.load(connection, published))
    assert len(edges) > 50
    for one, leader in published.items():
        assert list(zip(*graph.related(one), strict=True)) == lists[one]
        assert graph.edge_count(one) == counts[leader]
    assert len(load_graph(connection, Shown.load(connection, [])).neighbours) == 0


def test_a_map_shows_the_best_neighbours_and_their_sim2(index):
    best = index.sql(
        """SELECT o.key, e.sim2::text FROM indexer.documents d
           JOIN indexer.neighbours ON document_id = d.id
           JOIN indexer.documents o ON o.id = neighbour_id
           LEFT JOIN indexer.edges e
               ON (source_id, target_id) = (least(d.id, o.id), greatest(d.id, o.id))
           WHERE d.key = 'd00006' ORDER BY rank LIMIT 10"""
    )
    for key in "d00006", "e copy\r":
        start, *others = nodes_of(index.map(key)).items()
        numbers = [
            {"key": k, "sim2": node.findtext(f"{SVG}text[@class='n']")} for k, node in others
        ]
        assert (start[0], numbers) == (key, best)
    assert len(nodes_of(index.map("d00006", depth=2, k=3))) == 10
    assert list(nodes_of(index.map("silent"))) == ["silent"]


def test_a_minimum_sim2_follows_edges_less_the_rejected_pair(index):
    rows = index.sql(
        """SELECT o.key FROM indexer.documents d
           JOIN indexer.edges ON d.id IN (source_id, target_id)
           JOIN indexer.documents o ON o.id = source_id + target_id - d.id
           WHERE d.key = 'd00006' AND sim2 >= 4"""
    )
    [rejected] = index.sql("SELECT other_key FROM indexer.pair_feedback WHERE key = 'e copy\r'")
    keys = {row["key"] for row in rows}
    assert len(keys) > 1 and rejected["other_key"] in keys
    shown = nodes_of(index.map("d00006", min_sim2=4, k=99))
    assert set(shown) == keys - {rejected["other_key"]} | {"d00006"}


def test_nodes_lead_to_safe_addresses_and_titles_stay_text(index):
    svg = index.map("d00012", depth=10, k=20)
    nodes = nodes_of(svg)
    assert "<script" not in svg and "<script>" in nodes["d00000"].findtext(SVG + "title")
    assert (nodes["d00000"].get("href"), nodes["d00000"].get("tabindex")) == (None, "0")
    assert nodes["d00003"].get("href") == "https://example.org/?a=1&b=2"
    assert re.fullmatch(r"file:///.*/files/d00000%20%C3%B6.txt", nodes["d00000 ö.txt"].get("href"))
    nodes = nodes_of(index.map("d00012", depth=10, k=20, href="/{collection}/{key}?{other}"))
    assert nodes["d00000 ö.txt"].get("href") == "/files/d00000%20%C3%B6.txt?{other}"


def test_graphml_holds_every_document_edge_and_pair_of_neighbours(index):
    nodes, edges = read_graphml(index.map(format="graphml"))
    documents = {row["id"]: row for row in index.sql("SELECT * FROM indexer.documents")}
    assert {one: data["key"] for one, data in nodes.items()} == {
        one: row["key"] for one, row in documents.items()
    }
    assert "2024-02-29" in {data.get("published") for data in nodes.values()}
    expected = {}
    for row in index.sql("SELECT * FROM indexer.edges"):
        pair = frozenset([row.pop("source_id"), row.pop("target_id")])
        expected[pair] = {name: str(value) for name, value in row.items()}
    verdict = index.sql("SELECT document_id, other_id FROM indexer.pair_feedback")[0]
    del expected[frozenset(documents[one]["duplicate_of"] or one for one in verdict.values())]
    strong = {pair for pair, data in expected.items() if int(data["sim2"]) >= 5}
    for row in index.sql("SELECT * FROM indexer.neighbours ORDER BY score"):
        if not documents[row["document_id"]]["duplicate_of"]:
            pair = frozenset([row["document_id"], row["neighbour_id"]])
            expected.setdefault(pair, {})["score"] = str(row["score"])
    assert edges == expected
    assert read_graphml(index.map(format="graphml", min_sim2=5))[1].keys() == strong != set()

    some, among = read_graphml(index.map("d00012", format="graphml"))
    assert {data["key"] for data in some.values()} == set(nodes_of(index.map("d00012")))
    assert among == {pair: data for pair, data in edges.items() if pair <= some.keys()}
    some, among = read_graphml(index.map("f copy", format="graphml"))
    assert frozenset().union(*among) == some.keys()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "name a KEY"),
        ({"format": "graphml", "depth": 2}, "name a KEY"),
        ({"key": "d0002"}, "did you mean"),
        ({"key": "d00001"}, r"several collections \(=second, first\)"),
        ({"key": "d00002", "depth": 0}, "depth must be"),
        ({"key": "d00002", "format": "png"}, "svg or graphml"),
        ({"key": "d00002", "format": "graphml", "width": 500}, "for SVG"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_file_alone(index, tmp_path, arguments, message):
    (path := tmp_path / "map.svg").write_text("kept")
    with pytest.raises(UsageError, match=message):
        index.map(**arguments, output=path)
    assert path.read_text() == "kept"


def test_the_command_writes_to_stdout_or_to_a_file(command, index, tmp_path):  # noqa: F811
    assert command("map", "d00001", "--collection", "first").out == index.map("d00001", "first")
    assert command("map", "-o", tmp_path / "all.graphml").code == 0
    assert (tmp_path / "all.graphml").read_text("utf-8") == index.map(format="graphml")
    assert "svg or graphml, not 'png'" in command("map", "d00002", "-o", tmp_path / "a.png").err
    assert "3 or more" in command("map", "d00002", "--min-sim2", "1").err


def test_a_reading_role_gets_the_same(index, url):
    index.sql("CREATE ROLE map_reader; CALL indexer.grant_read('map_reader')")
    try:
        with Index(url) as reader:
            reader.sql("SET ROLE map_reader")
            assert reader.map("d00002", min_sim2=3) == index.map("d00002", min_sim2=3)
            assert reader.map("d00002", format="graphml") == index.map("d00002", format="graphml")
            assert reader.stats() == index.stats()
    finally:
        index.sql("DROP OWNED BY map_reader; DROP ROLE map_reader")
