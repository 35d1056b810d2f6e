"""Topics from night to night, and the commands on them."""

import json

import pytest
from typer.testing import CliRunner

from indexer import UsageError
from indexer.cli.commands import app
from indexer.publishing.site.labels import label_documents
from indexer.store.clusters import NEW_IDS
from tests.samples import generated

_TOPIC_OF = """SELECT key, c.id FROM indexer.cluster_members
               JOIN indexer.documents d ON d.id = document_id
               JOIN indexer.clusters c ON c.id = cluster_id
               WHERE method = 'topics' AND parent_id IS NULL"""


def topic_of(index):
    return {row["key"]: row["id"] for row in index.sql(_TOPIC_OF)}


def record(key, text):
    return {"id": key, "text": text}


@pytest.fixture
def night(index, write_jsonl):
    def run(records, **options):
        return index.run(write_jsonl(records), language="en", allow_removal=True, **options)

    return run


def test_ids_and_users_labels_outlast_nights_refreshes_and_regrouping(index, night):
    records = generated(200, subjects=4)
    night(records[:160])
    first = topic_of(index)
    assert len({*first.values()}) == 4
    for number in {*first.values()}:
        index.topic_label(number, f" Mine\n{number} ")

    brass = [record(f"n{n}", "tuba, " * (n + 1) + "cornet, bugle") for n in range(12)]
    for size, options in (162, {}), (200, {}), (200, {"rebuild": True}):
        night(records[:size] + brass, **options)
        now = topic_of(index)
        assert first.items() <= now.items()
        [new] = {now[one["id"]] for one in brass}
        assert new > max(first.values())
    night(records)
    night(records + brass)
    assert topic_of(index)["n0"] > new

    index.cluster(count=2)
    assert len({*topic_of(index).values()}) == 2
    own = {row["id"]: row["label"] for row in index.topic_list() if row["labelled_by_user"]}
    assert own == {number: f"Mine {number}" for number in first.values()}


@pytest.mark.parametrize("until", ["links", "documents"])
def test_no_label_keeps_a_word_of_removed_documents(index, night, until):
    records = generated(60, subjects=2)
    for one in records[:6:2]:
        one["text"] += ". The zyzzyva" * 30
    night(records)
    assert "zyzzyva" in str(index.topic_list())
    other = index.sql(NEW_IDS, [2])
    index.sql(
        f"""INSERT INTO indexer_private.clusters (id, method, label)
            VALUES ({other[0]["nextval"]}, 'stc', 'zyzzyva'), ({other[1]["nextval"]}, 'stc', 'b');
            INSERT INTO indexer_private.cluster_members
            SELECT c.id, d.id, 1 FROM indexer.clusters c, indexer.documents d
            WHERE method = 'stc' AND (key = 'd00000' OR key = 'd00001' AND label = 'b');
            INSERT INTO indexer_private.cluster_inputs
            SELECT 'stc', id FROM indexer.documents WHERE key <= 'd00003' """
    )
    for removed in 1, 2, 3:
        summary = night(records[1 : 2 * removed : 2] + records[2 * removed :], until=until)
    assert "zyzzyva" not in str(index.sql("SELECT * FROM indexer_private.clusters"))
    assert [(row["label"], row["size"]) for row in index.topic_list("stc")] == [("b", 1), (None, 1)]
    assert summary.clusters == len(index.topic_list()) - 1


def test_browsing_and_naming(index, night, url):
    records = generated(120, subjects=12)
    night([*records, records[0] | {"id": "twin"}, record("alone", "xylography")])
    index.cluster(count=2)
    *tree, rest = index.topic_list()
    assert (rest["id"], rest["size"]) == (None, 1)
    assert [row["key"] for row in index.topic_unassigned()] == ["alone"]
    tops = index.topic_list(subtopics=False)[:-1]
    assert sum(row["size"] for row in tops) == 121
    assert len(tree) > len(tops) == 2
    for row in tree:
        if row["parent_id"] is None:
            top = row
        else:
            assert row["parent_id"] == top["id"]

    members = index.topic_show(top["id"])
    assert len(members) == top["size"]
    assert index.topic_show(top["id"], 2) == members[:2]
    central = index.sql(
        """SELECT key FROM indexer.clusters c, unnest(central_ids) WITH ORDINALITY u (id, place)
           JOIN indexer.documents d USING (id) WHERE c.id = %s ORDER BY place""",
        [top["id"]],
    )
    leaders = [row["key"] for row in members if row["key"] != "twin"]
    assert [row["key"] for row in central] == leaders[:5]

    def topic(*arguments):
        command = ["topic", *map(str, arguments), "--db", url]
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    topic("label", top["id"], "'; DROP TABLE x; --")
    lines = topic("list").splitlines()
    assert "'; DROP TABLE x; --" in "".join(lines) and lines[-1].split() == ["1", "(unassigned)"]
    assert len(lines) - len(topic("list", "--top").splitlines()) == len(tree) - len(tops)
    shown = json.loads(topic("show", top["id"], "-k", 2, "--format", "json"))
    assert [row["key"] for row in shown] == [row["key"] for row in members[:2]]
    assert "alone" in topic("unassigned")
    topic("unlabel", top["id"])
    assert index.topic_list()[:-1] == tree
    for mistake, message in [
        (lambda: index.topic_label(top["id"], " "), "1 to 200 characters"),
        (lambda: index.topic_show(10**30), "there is no cluster"),
        (lambda: index.topic_show(top["id"], 0), "1 or more"),
        (lambda: index.topic_list("stc"), "no clusters are stored"),
    ]:
        with pytest.raises(UsageError, match=message):
            mistake()

    ids = {row["key"]: row["id"] for row in index.documents()}
    found = label_documents(index._connect(), [[ids["alone"]], [10**6]])
    assert [label.text for label in found] == ["xylography", ""]
