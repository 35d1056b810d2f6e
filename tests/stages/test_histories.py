"""After any history the index equals a fresh build."""

import json
import random

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from indexer import Index
from indexer.settings import STAGES
from tests import reference
from tests.samples import generated, snapshot

EXACT = ("documents", "postings", "edges")
FOOTERS = [
    "Printed on recycled papyrus by the cooperative of scriveners.",
    "Quixotic zephyrs vex the somnolent archipelago.\nHaberdashery and apothecary.",
]
LETTER = "Dear {0}, your zither and ocarina await the luthier {0}.\n" + FOOTERS[1]

TEXTS = [record["text"] for record in generated(40, subjects=2, vocabulary=12)]
keys = st.tuples(st.sampled_from(["a", "b"]), st.integers(0, 30).map(str))
bodies = st.one_of(
    st.sampled_from(TEXTS),
    st.builds("{}\n{}".format, st.sampled_from(TEXTS), st.sampled_from(FOOTERS)),
    st.sampled_from(["Abel", "Baker", "Charlie", "Dora", "Emil", "Fox"]).map(LETTER.format),
    st.sampled_from(["", "Der Sauerteig gärt im Bottich.", "der SAUERTEIG im Backtrog"]),
)
records = st.fixed_dictionaries(
    {"text": bodies, "title": st.sampled_from(["", "Zither"]), "shelf": st.integers(0, 1)}
)
changed_settings = st.sampled_from(
    [{}] * 8
    + [{"ceiling": 3}, {"ceiling": 6}, {"min_sim2": 2}, {"boilerplate": 5}, {"min_class": 12}]
    + [{"duplicates": False}, {"duplicates": True}, {"neighbours": 3}, {"min_link_score": 0.3}]
)


def assert_coherent(index):
    """Nothing refers to a document that is gone, and the counts in `runs` are right."""
    references = {
        "postings": ["document_id"],
        "edges": ["source_id", "target_id"],
        "neighbours": ["document_id", "neighbour_id"],
        "cluster_members": ["document_id"],
        "links": ["source_id", "target_id"],
        "documents": ["duplicate_of"],
    }
    for view, columns in references.items():
        for column in columns:
            dangling = f"{column} NOT IN (SELECT id FROM indexer.documents)"
            query = f"SELECT * FROM indexer.{view} WHERE {column} IS NOT NULL AND {dangling}"
            assert not index.sql(query), view
    assert not index.sql(
        """SELECT anchor FROM indexer.links JOIN indexer.documents ON id = source_id
           WHERE anchor <> substr(body, start_offset + 1, end_offset - start_offset)"""
    )
    [run] = index.sql("SELECT * FROM indexer.runs ORDER BY id DESC LIMIT 1")
    for view in "documents", "postings", "edges", "clusters", "links":
        assert index.sql(f"SELECT count(*) FROM indexer.{view}") == [{"count": run[view]}], view


@pytest.mark.parametrize("max_drift", [0.1, 1e9])  # With the second, lists are only ever mended.
def test_any_history_equals_a_fresh_build(new_database, template, tmp_path, monkeypatch, max_drift):
    monkeypatch.setattr("indexer.stages.plan.MAX_DRIFT", max_drift)
    # Emptied between uses, which is much quicker than cloning a database.
    index, fresh = Index(new_database(template)), Index(new_database(template))
    tables = index.sql(
        """SELECT string_agg('DELETE FROM indexer_private.' || tablename, '; ') AS statements
           FROM pg_tables WHERE schemaname = 'indexer_private'
           AND tablename NOT IN ('alembic_version', 'state', 'lexicons', 'forms', 'terms')"""
    )
    empty = tables[0]["statements"] + "; UPDATE indexer_private.state SET value = '{}'"

    class History(RuleBasedStateMachine):
        @initialize(archive=st.dictionaries(keys, records, min_size=15))
        def first_night(self, archive):
            index.sql(empty)
            self.archive, self.ids = {}, {}
            self.settings = {"ceiling": 5, "boilerplate": 3, "min_sim2": 3}
            self.night(archive, set(), {}, STAGES[-1])

        @rule(
            written=st.dictionaries(keys, records, max_size=5),
            removed=st.sets(keys, max_size=8),
            changed=changed_settings,
            until=st.sampled_from(STAGES + STAGES[-1:] * 10),
        )
        def night(self, written, removed, changed, until):
            self.archive = {k: v for k, v in (self.archive | written).items() if k not in removed}
            self.settings |= changed
            sources = [tmp_path / f"{name}.jsonl" for name in "ab"]
            for source in sources:
                own = [v | {"id": k[1]} for k, v in self.archive.items() if k[0] == source.stem]
                source.write_text("".join(json.dumps(record) + "\n" for record in own))
            options = {"language": "en", "allow_removal": True, **self.settings}
            index.run(*sources, until=until, **options)
            assert_coherent(index)

            ids = {(row["collection"], row["key"]): row["id"] for row in index.documents()}
            assert all(self.ids.get(key, number) == number for key, number in ids.items())
            self.ids = ids
            if until == STAGES[-1]:
                fresh.sql(empty)
                fresh.run(*sources, **options)
                self.compare()

        def compare(self):
            ours, theirs = snapshot(index), snapshot(fresh)
            for view in EXACT:
                assert ours[view] == theirs[view], view
            query = "SELECT * FROM indexer.boilerplate ORDER BY 1"
            assert index.sql(query) == fresh.sql(query)
            # With frozen frequencies scores differ, but not which places are filled.
            assert {row[:2] for row in ours["neighbours"]} == {r[:2] for r in theirs["neighbours"]}
            assert {row[0] for row in ours["clusters"]} == {row[0] for row in ours["neighbours"]}
            assert set(ours["links"]) == {
                (name, other, "related", score)
                for name, rank, other, score in ours["neighbours"]
                if rank <= 5 and score >= self.settings.get("min_link_score", 0.1)
            }
            if max_drift < 1:
                assert reference.overlap(ours["neighbours"], theirs["neighbours"]) >= 0.9

    with index, fresh:
        steps = settings(max_examples=4, stateful_step_count=9)
        run_state_machine_as_test(seed(max_drift)(History), settings=steps)


def test_neighbours_stay_close_to_a_fresh_builds_between_refreshes(
    index, new_database, english, write_jsonl
):
    records, chance = generated(1_000), random.Random(0)
    index.run(write_jsonl(records), language="en")
    frozen = index.sql("SELECT xmin::text, * FROM indexer_private.frequencies ORDER BY term_id")
    for night in range(6):
        chance.shuffle(records)
        records[:5] = generated(5, seed=night, first=2_000 + 5 * night)
        records[5]["text"] += " " + records[6]["text"]
        index.run(write_jsonl(records))
    assert (
        index.sql("SELECT xmin::text, * FROM indexer_private.frequencies ORDER BY term_id")
        == frozen
    )
    assert_coherent(index)
    with Index(new_database(english)) as fresh:
        fresh.run(write_jsonl(records), language="en")
        ours, theirs = snapshot(index), snapshot(fresh)
        assert ours["edges"] == theirs["edges"]
        assert 0.9 <= reference.overlap(ours["neighbours"], theirs["neighbours"]) < 1

        # A tenth of the archive has now changed, so the frequencies refresh by themselves.
        source = write_jsonl(records + generated(60, seed=9, first=3_000))
        index.run(source)
        fresh.run(source, rebuild=True)
        views = "neighbours", "links", "inline"
        assert snapshot(index, *views) == snapshot(fresh, *views)


def test_a_night_writes_only_the_rows_that_change(index, write_jsonl):
    def rows():
        return {
            table: {tuple(map(repr, row.values())) for row in index.sql(
                f"SELECT xmin::text, * FROM indexer_private.{table}"
            )}
            for table in ("documents", "vectors", "postings", "edges", "neighbours", "links")
        }  # fmt: skip

    records = generated(400)
    index.run(write_jsonl(records), language="en")
    before = rows()
    index.run(rebuild=True)
    assert rows() == before
    records[0]["text"] += " " + records[8]["text"]
    index.run(write_jsonl(records))
    for table, after in rows().items():
        written = after - before[table]
        assert 0 < len(written) < len(after) / 5, table
        assert not {row[1:] for row in written} & {row[1:] for row in before[table]}, table


@pytest.mark.parametrize("until", ["links", "documents"])
def test_a_removed_document_leaves_no_trace_in_any_view(index, write_jsonl, until):
    records = generated(60)
    secret = {
        "id": "hushhush",
        "title": "Xylophones",
        "text": records[0]["text"] + " XYLOPHONES" * 9,
    }
    records[0]["text"] += " xylophone"
    index.run(write_jsonl([*records, secret]), language="en")

    def traces():
        views = index.sql("SELECT viewname FROM pg_views WHERE schemaname = 'indexer'")
        pattern = "hushhush|Xylophones|XYLOPHONES"
        return {
            view
            for view in {row["viewname"] for row in views} - {"lexicon"}
            if index.sql(f"SELECT 1 FROM indexer.{view} v WHERE v::text ~ %s", [pattern])
        }

    assert {"documents", "postings"} <= traces()
    index.run(write_jsonl(records), until=until)
    assert not traces()
    assert_coherent(index)
