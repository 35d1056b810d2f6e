"""The public views and functions."""

import re

import pytest

from indexer import DatabaseError
from tests.samples import EXAMPLES, ROOT, generated

PROMISED = {
    "documents": "id collection key title body language url published metadata duplicate_of",
    "lexicon": "language form term frequency",
    "postings": "document_id term relevance_class productive",
    "edges": "source_id target_id sim1 sim2 sim2_weighted",
    "neighbours": "document_id neighbour_id rank score",
    "clusters": "id method parent_id label size",
    "cluster_members": "cluster_id document_id",
    "links": "source_id target_id kind anchor start_offset end_offset score",
    "runs": "id started finished status settings seconds",
}
MANUAL = (ROOT / "docs/sql.md").read_text("utf-8")
PAGES = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
SIMILAR = (ROOT / "docs/similar.md").read_text("utf-8")


def test_every_view_is_commented_and_in_the_manual_with_its_columns(index):
    views = index.sql(
        """SELECT relname, obj_description(c.oid), array_agg(attname::text ORDER BY attnum)
           FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
           WHERE relnamespace = 'indexer'::regnamespace GROUP BY c.oid"""
    )
    columns = {view["relname"]: view["array_agg"] for view in views}
    assert all(view["obj_description"] for view in views)
    for view, promised in PROMISED.items():
        assert set(promised.split()) <= set(columns[view])
    for view, names in columns.items():
        assert f"| `{view}` | `{', '.join(names)}` |" in PAGES


@pytest.mark.german
def test_the_manuals_queries_answer(index):
    index.run(EXAMPLES)
    queries = re.findall(r"```sql\n(.*?)```", MANUAL + SIMILAR, re.DOTALL)
    assert len(queries) > 3
    for query in queries:
        assert index.sql(query), query


@pytest.mark.german
def test_similar_documents_agrees_with_the_views(index):
    index.run(EXAMPLES, min_sim2=1)
    rows = index.sql(
        """SELECT s.*, s.rank = n.rank AND s.score = n.score AS is_ranked,
                  coalesce(e.sim2, 0) AS edge,
                  (SELECT string_agg(title || ' ' || body, ' ') FROM indexer.documents) AS archive
           FROM indexer.documents d
           CROSS JOIN indexer.similar_documents(d.key, 12) s
           LEFT JOIN indexer.neighbours n ON (n.document_id, n.neighbour_id) = (d.id, s.id)
           LEFT JOIN indexer.edges e
               ON (e.source_id, e.target_id) = (least(d.id, s.id), greatest(d.id, s.id))"""
    )
    assert len(rows) == 60 * 12
    written = set(re.findall(r"[\w']+", rows[0]["archive"]))
    for row in rows:
        assert row["is_ranked"]
        assert row["sim2"] == row["edge"]
        assert 0 < len(row["shared_terms"]) <= 8
        assert {
            part for term in row["shared_terms"] for part in re.findall(r"[\w']+", term)
        } <= written


@pytest.mark.german
def test_shared_terms_are_in_the_commonest_spelling_weightiest_first(index, write_jsonl):
    texts = ["Größen Größen Oboe Oboe Oboe Oboe Tag", "Größen grösse Oboe Oboe Oboe Tag", "Tuba"]
    index.run(write_jsonl([{"id": n, "text": t} for n, t in enumerate(texts)]), language="de")
    assert index.similar(0)[0]["shared_terms"] == ["Oboe", "Größen", "Tag"]


def test_odd_arguments(index, write_jsonl):
    index.run(write_jsonl(generated(30)), language="en")

    def rows(arguments):
        return len(index.sql(f"SELECT * FROM indexer.similar_documents({arguments})"))

    assert rows("'d00001'") == rows("key => 'd00001', collection => 'archive'") == 10
    assert rows("'d00001', 2147483647") > 20
    assert rows("'no such key'") == rows("NULL") == rows("'d00001', 0") == 0
    assert rows("'d00001', 5, 'elsewhere'") == 0
    with pytest.raises(DatabaseError, match="k must not be negative"):
        rows("'d00001', -1")


def test_look_ups_by_document_or_term_scan_no_large_table(index, write_jsonl):
    index.run(write_jsonl(generated(3_000, subjects=100)), language="en")
    conditions = {
        "documents": ["id = 7", "key = 'd00007'"],
        "lexicon": ["form = 'oboe'", "term = 'obo'"],
        "postings": ["document_id = 7", "term = 'obo'"],
        "edges": ["source_id = 7", "target_id = 7"],
        "neighbours": ["document_id = 7"],
        "cluster_members": ["document_id = 7"],
        "links": ["source_id = 7", "target_id = 7"],
    }
    small = {"collections", "copies", "unproductive_terms", "pair_feedback", "mentions"}
    for view, wheres in conditions.items():
        for where in wheres:
            plan = str(index.sql(f"EXPLAIN SELECT * FROM indexer.{view} WHERE {where}"))
            scanned = set(re.findall(r"Seq Scan on (\w+)", plan))
            assert scanned <= small, (view, where)
