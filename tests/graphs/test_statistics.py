"""The statistics against plain counting over the public views."""

import csv
import json
from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean

import pytest

from indexer import Index
from indexer.publishing.graph import Shown
from indexer.publishing.statistics import load_statistics
from tests.cli.conftest import command  # noqa: F401


@pytest.mark.parametrize(
    "hidden", [(), ("files", "d00009", "d00012", "d00091"), ("first", "files")]
)
def test_the_figures_are_those_of_the_published_documents(connection, hidden):
    documents = connection.execute(
        """SELECT id, coalesce(duplicate_of, id), collection FROM indexer.documents
           WHERE key <> ALL (%(hidden)s) AND collection <> ALL (%(hidden)s)
           ORDER BY key, collection""",
        {"hidden": list(hidden)},
    ).fetchall()
    homes = {leader: collection for _, leader, collection in reversed(documents)}
    edges = connection.execute("SELECT source_id, target_id, sim2 FROM indexer.edges")
    edges = [edge for edge in edges if homes.keys() >= set(edge[:2])]
    holders = defaultdict(set)
    for one, *term in connection.execute(
        "SELECT document_id, spelling, productive FROM indexer.postings"
    ):
        if one in homes:
            holders[tuple(term)].add(one)
    candidates = {
        pair for term, some in holders.items() if term[1] for pair in combinations(sorted(some), 2)
    }
    degrees = Counter(end for edge in edges for end in edge[:2])
    all_pairs = len(list(combinations(homes, 2)))
    unproductive = {(t, len(some)) for (t, productive), some in holders.items() if not productive}
    assert edges and unproductive and degrees.keys() != homes.keys()

    shown = Shown.load(connection, [one for one, _, _ in documents]) if hidden else None
    figures = load_statistics(connection, shown)
    assert figures.summary == pytest.approx(
        {
            "documents": len(documents),
            "copies": len(documents) - len(homes),
            "edges": len(edges),
            "mean_sim2": mean(edge[2] for edge in edges),
            "edges_per_text": len(edges) / len(homes),
            "unlinked": len(homes) - len(degrees),
            "unlinked_share": 1 - len(degrees) / len(homes),
            "all_pairs": all_pairs,
            "candidate_pairs": len(candidates),
            "saved_share": 1 - len(candidates) / all_pairs,
            "saving_factor": all_pairs / len(candidates),
            "postings": sum(map(len, holders.values())),
            "terms": len(holders),
            "unproductive_terms": len(unproductive),
        }
    )
    sizes = Counter(collection for _, _, collection in documents)
    unlinked = Counter(homes[one] for one in homes.keys() - degrees.keys())
    assert [tuple(row.values())[:3] for row in figures.collections] == [
        (name, sizes[name], unlinked[name]) for name in sorted(sizes)
    ]
    pairs, strengths = defaultdict(list), defaultdict(lambda: [0, 0])
    for one, other, sim2 in edges:
        pairs[tuple(sorted([homes[one], homes[other]]))].append(sim2)
        strengths[sim2][homes[one] != homes[other]] += 1
    assert {tuple(row.values()) for row in figures.pairs} == {
        (*pair, len(some), len(some) / len(edges), mean(some)) for pair, some in pairs.items()
    }
    assert [tuple(row.values()) for row in figures.strengths] == [
        (sim2, *strengths[sim2]) for sim2 in sorted(strengths)
    ]
    assert [tuple(row.values()) for row in figures.degrees] == sorted(
        Counter(degrees[one] for one in homes).items()
    )
    assert {(r["term"], r["texts"]) for r in figures.terms if not r["productive"]} == unproductive
    assert all(len(holders[r["term"], r["productive"]]) == r["texts"] for r in figures.terms)


def test_the_three_formats_agree(command, index):  # noqa: F811
    figures = index.stats()
    assert json.loads(command("stats", "--format", "json").out) == figures
    rows = list(csv.reader(command("stats", "--format", "csv").out.splitlines()))
    summary, pair = figures["summary"], next(r for r in figures["pairs"] if "=" in r["collection"])
    assert ["summary", "", "", "candidate_pairs", str(summary["candidate_pairs"])] in rows
    assert [str(pair["edges"])] == [
        row[4]
        for row in rows
        if row[:4] == ["pairs", "'=second", row[2], "edges"]
        and row[2].lstrip("'") == pair["other_collection"]
    ]
    report = " ".join(command("stats").out.split())
    assert f"candidate pairs {summary['candidate_pairs']:,} 1 in" in report
    assert f"3 within {figures['strengths'][0]['within']:,} ■■" in report


def test_an_empty_index_has_statistics_and_a_graph(command, new_database, template):  # noqa: F811
    url = new_database(template)
    with Index(url) as index:
        assert set(index.stats()["summary"].values()) == {0, None}
        assert "<node" not in index.map(format="graphml")
    assert command("stats", "--db", url).out.split()[:4] == ["documents", "0", "edges", "0"]
