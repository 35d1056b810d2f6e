"""What every method promises, for snippets and for an index, and how documents are chosen."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import psycopg
import pytest
from typer.testing import CliRunner

from indexer import Index, SourceError, UsageError, cluster_snippets
from indexer.cli.commands import app
from indexer.clustering.labels import Excerpt
from indexer.methods import documents, running
from indexer.methods.options import METHODS
from indexer.methods.stored import Stored
from indexer.store import runs
from indexer.store.database import Database
from tests.samples import ROOT, generated, url_with

SUBJECTS = 3
RECORDS = generated(45, subjects=SUBJECTS, vocabulary=8)
ODD = [{"id": "empty", "text": ""}, {"id": "hebrew", "text": "שלום עולם"}]
COPY = RECORDS[0] | {"id": "z-copy"}
KEYS = [record["id"] for record in RECORDS]
VARIANTS = [
    *((method, {}) for method in METHODS),
    *(
        ("single-link", {"measure": name, "count": 9})
        for name in ("sim2", "suffix-tree", "ranking")
    ),
    ("majorclust", {"measure": "tfidf", "neighbours": 5}),
    ("stc", {"base_clusters": 0, "merge": False}),
]


@pytest.fixture(scope="module")
def archive(admin_url, template, tmp_path_factory):
    source = tmp_path_factory.mktemp("methods") / "archive.jsonl"
    source.write_text("".join(json.dumps(one) + "\n" for one in [*RECORDS, *ODD, COPY]))
    with psycopg.connect(admin_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE methods TEMPLATE {template} STRATEGY file_copy")
        with Index(url_with(admin_url, dbname="methods")) as index:
            index.run(source, language="en")
            yield index
        connection.execute("DROP DATABASE methods WITH (FORCE)")


def seen(result):
    return {key for cluster in result.clusters for key in cluster["keys"]} | set(result.left_out)


def without_ids(result):
    return [(one["label"], one["keys"]) for one in result.clusters], result.left_out


def stored(index, method):
    return index.sql("SELECT * FROM indexer.clusters WHERE method = %s ORDER BY id", [method])


@pytest.mark.parametrize(("method", "options"), VARIANTS)
def test_the_contract(archive, method, options, monkeypatch):
    records = RECORDS[1:] + ODD
    keys = [record["id"] for record in records]
    loose = cluster_snippets(records, method, language="en", **options)
    kept = archive.cluster(method, keys=keys, **options)
    for result in loose, kept:
        clustered = [key for one in result.clusters if not one["parent_id"] for key in one["keys"]]
        assert seen(result) == set(keys) and not set(clustered) & set(result.left_out)
        assert method.startswith("stc") or len(clustered) == len(set(clustered))
        for cluster in result.clusters:
            assert cluster["size"] == len(set(cluster["keys"])) == len(cluster["document_ids"])
            assert cluster["label"] or cluster["keys"] == ["empty"]
        first = result.clusters[0]
        subjects = Counter(int(key[1:]) % SUBJECTS for key in first["keys"])
        assert first["size"] > 2 and 2 * max(subjects.values()) > first["size"]
        own = " ".join(f"{r['title']} {r['text']}" for r in RECORDS if r["id"] in first["keys"])
        assert all(phrase in own for phrase in first["label"].split(", "))
    assert [(one["id"], one["size"]) for one in stored(archive, kept.method)] == sorted(
        (one["id"], one["size"]) for one in kept.clusters
    )
    monkeypatch.setattr(documents, "_BATCH_BYTES", 6000)
    again = archive.cluster(method, keys=keys[::-1], **options)
    assert without_ids(again) == without_ids(kept)
    assert stored(archive, kept.method)[0]["id"] > max(one["id"] for one in kept.clusters)
    for tiny in [], [""], ["volcano"], ["the", "the"], ["lava flow"] * 2:
        assert len(seen(cluster_snippets(tiny, method, language="la", **options))) == len(tiny)


def test_single_link_over_sim2_joins_what_edges_join(archive):
    result = archive.cluster("single-link", measure="sim2")
    found = {number: one["id"] for one in result.clusters for number in one["document_ids"]}
    edges = archive.sql("SELECT source_id, target_id FROM indexer.edges")
    assert edges and all(found[one["source_id"]] == found[one["target_id"]] for one in edges)
    linked = {number for edge in edges for number in edge.values()}
    joined = [one for one in result.clusters if one["size"] > 1]
    assert {
        n
        for one in joined
        for n, key in zip(one["document_ids"], one["keys"], strict=True)
        if key != COPY["id"]
    } <= linked


def test_subsets(archive, tmp_path):
    def chosen(**subset):
        return seen(archive.cluster("stc-approx", **subset))

    (tmp_path / "keys").write_text("\r\n".join(KEYS[1:4]), "utf-16")
    assert chosen(keys_file=tmp_path / "keys") == set(KEYS[1:4])
    assert chosen(where="key LIKE 'd0001%' -- teens", keys=KEYS[5:12]) == set(KEYS[10:12])
    for columns in "id", "key", "*", "key AS name", "id AS document_id, title":
        query = f"SELECT {columns} FROM indexer.documents WHERE key IN ('d00001', 'd00002');"
        assert chosen(query=query) == set(KEYS[1:3])
    found = {row["key"] for row in archive.similar(text=RECORDS[1]["text"], k=6)}
    assert chosen(similar_to=RECORDS[1]["text"], k=6) == found


@pytest.mark.parametrize("pair", [[KEYS[0]], [COPY["id"]], [KEYS[0], COPY["id"]]])
def test_the_views_show_only_the_copies_that_were_chosen(archive, pair):
    keys = {*pair, KEYS[3], "empty"}
    result = archive.cluster("stc-approx", keys=keys, count=1)
    [row] = stored(archive, "stc-approx")
    assert {one["key"] for one in archive.topic_show(row["id"])} == keys - {"empty"}
    assert (row["size"], len(row["central_ids"])) == (len(pair) + 1, 2)
    assert seen(result) == keys and result.left_out == ["empty"]
    assert archive.cluster("stc-approx", keys=pair).left_out == pair


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "k-means"}, "unknown method"),
        ({"method": "stc", "threshold": 0.2}, "--threshold does not apply to stc"),
        ({"method": "single-link", "threshold": 4}, "between 0 and 1"),
        ({"method": "stc", "alpha": float("nan")}, "--alpha must be a number"),
        ({"method": "stc", "stemmer": "klingon"}, "unknown stemmer"),
        ({"keys": ["d0001"]}, "did you mean"),
        ({"where": "false"}, "no document is in that subset"),
        ({"where": "colour = 1"}, '--where: column "colour"'),
        ({"query": "SELECT 99999"}, "no document's id"),
        ({"query": "DELETE FROM indexer_private.documents RETURNING id"}, "read-only"),
        ({"query": "COMMIT; DELETE FROM indexer_private.documents"}, "multiple commands"),
    ],
)
def test_mistakes(archive, options, message):
    with pytest.raises(UsageError, match=message):
        archive.cluster(**options)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("methods.documents.MAX_TEXT_BYTES", "more than 9 bytes"),
        ("methods.documents.MAX_WORDS", "more than 9 words"),
        ("clustering.stc.MAX_KEPT", "base clusters would be kept, and the limit is 9"),
    ],
)
def test_limits(archive, monkeypatch, limit, message):
    monkeypatch.setattr(f"indexer.{limit}", 9)
    with pytest.raises(UsageError, match=message):
        archive.cluster("stc")


def test_topics_of_the_archive_remember_their_count_and_a_subset_leaves_them(archive):
    def count():
        return archive.sql("SELECT settings FROM indexer.runs ORDER BY id")[-1]["settings"][
            "topics"
        ]

    archive.cluster(count=2)
    result, before = archive.cluster(), stored(archive, "topics")
    assert count() == 2 and {one["id"] for one in result.clusters} == {one["id"] for one in before}
    assert archive.cluster(keys=KEYS[:20]).method == "subset-topics"
    assert stored(archive, "topics") == before
    archive.cluster(count=0)
    assert count() == 0


def test_overlap_of_keys_in_the_tree_of_a_subset(archive):
    [alone] = archive.overlap([KEYS[0], KEYS[3]])
    [among_all] = archive.overlap([KEYS[0], KEYS[3]], where="true")
    assert 0 < alone["shared_edges"] <= among_all["shared_edges"]
    assert alone["edges"] < among_all["edges"]
    pairs = archive.overlap(where="key IN ('d00000', 'd00001', 'z-copy')")
    assert len(pairs) == 3 and pairs[0]["similarity"] == 1
    assert (pairs[0]["key"], pairs[0]["other_key"]) == (KEYS[0], COPY["id"])


def test_labels_pass_over_the_boilerplate(archive, monkeypatch):
    texts = [Excerpt("", "A harp.\nSubscribe to the newsletter for 5 euros a year.", "en")] * 50
    monkeypatch.setattr(Stored, "excerpts", lambda _, rows: texts[: len(rows)])
    assert "newsletter" in str(archive.cluster("majorclust", keys=KEYS[:9]).clusters)
    monkeypatch.setattr(
        Stored, "boilerplate", lambda _: ["Subscribe to the newsletter for # euros a year"]
    )
    assert {one["label"] for one in archive.cluster("majorclust", keys=KEYS[:9]).clusters} == {
        "harp"
    }


def test_stop_words_and_stemmer_are_replaceable():
    def labels(**options):
        texts = ["Rates of the Bank of England, today", "The Bank of England: rate rises today"]
        result = cluster_snippets(texts, "stc", language="en", merge=False, **options)
        return {cluster["label"] for cluster in result.clusters}

    assert labels() == {"Rates", "Bank of England", "England", "today"}
    assert labels(stemmer="none", stop_words=["Today", "of", "bank"]) == {
        "the Bank of England",
        "England",
    }
    assert "Rates" in labels(stemmer=lambda word: word[:4])


def test_snippets_from_files_need_no_database(tmp_path, monkeypatch):
    def run(name, *more):
        arguments = ["cluster", "--method", "stc", "--snippets", name, "--format", "json", "-q"]
        result = CliRunner().invoke(
            app, [*arguments, "--language", "la", *more], catch_exceptions=False
        )
        return [(row["label"], row["keys"]) for row in json.loads(result.stdout)]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("e-mail café\r\n\r\ne-mail café\r\nother", "utf-16")
    (tmp_path / "a.csv").write_text("id;snippet\n1;e-mail café\n3;e-mail café\n4;other")
    expected = [("e-mail café", ["1", "3"]), ("(left out)", ["4"])]
    assert run("a.txt") == run("a.csv", "--field", "text=snippet") == expected
    assert len(list(tmp_path.iterdir())) == 2
    with pytest.raises(UsageError, match="--where goes only without --snippets"):
        run("a.txt", "--where", "true")
    with pytest.raises(SourceError, match="2 texts have the id 'a'"):
        cluster_snippets([{"id": "a", "text": "lava"}] * 2)


def test_the_manuals_example(capsys):
    page = (ROOT / "docs" / "clustering.md").read_text("utf-8")
    exec(example := page.split("```python")[1].split("```")[0], {})
    promised = [line.partition("# ")[2] for line in example.splitlines() if "# " in line]
    assert capsys.readouterr().out.splitlines()[:2] == promised


def test_storing_waits_for_a_run_that_changes_documents_and_for_no_other(archive):
    with runs.exclusive(Database(archive.name)) as night, ThreadPoolExecutor(1) as thread:
        assert archive.cluster("stc").clusters
        with night.transaction():
            night.execute("UPDATE documents SET url = url")
            result = thread.submit(archive.cluster, "stc")
            while not night.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
                assert not wait([result], 0.01).done
        assert result.result().clusters


def test_a_document_that_a_run_removes_meanwhile_is_not_stored(archive, monkeypatch):
    def with_removal(*arguments, cluster=running.cluster):
        archive.remove("hebrew")
        return cluster(*arguments)

    monkeypatch.setattr(running, "cluster", with_removal)
    result = archive.cluster("single-link", keys=["hebrew", *KEYS[1:5]])
    assert seen(result) == set(KEYS[1:5])
    assert len(stored(archive, "single-link")) == len(result.clusters)


def test_a_removed_copy_leaves_the_stored_result(archive):
    archive.cluster("stc-approx", keys=[KEYS[0], KEYS[3], COPY["id"]], count=1)
    archive.remove(COPY["id"])
    assert [row["size"] for row in archive.topic_list("stc-approx")] == [2, 0]
