"""Copies, near-duplicates and rejected pairs among the results."""

from tests.samples import generated


def keys(rows):
    return [row["key"] for row in rows]


def test_a_copy_stands_in_for_a_leader_that_does_not_pass(index, write_jsonl):
    records = generated(40, subjects=2)
    copies = [records[2] | {"id": key, "open": True} for key in "yx"]
    index.run(write_jsonl(records + copies), language="en")
    ids = {row["key"]: row["id"] for row in index.documents()}

    for k in 19, 30:  # From the stored list, and by a search.
        for measure in "score", "sim1", "tfidf":
            plain = index.similar("d00000", k, measure=measure)
            assert "d00002" in keys(plain) and not {"x", "y"} & set(keys(plain))
            permitted = [number for key, number in ids.items() if key not in ("d00002", "x")]
            rows = index.similar("d00000", k, ids=permitted, measure=measure)
            assert keys(rows) == [key.replace("d00002", "y") for key in keys(plain)]
    assert keys(index.similar("d00000", metadata={"open": True})) == ["x"]

    own = index.similar("x", 8)
    assert [(row["key"], row["score"], row["near_duplicate"]) for row in own[:2]] == [
        ("d00002", 1, True),
        ("y", 1, True),
    ]
    assert own[2:] == index.similar("y", 8)[2:]
    assert keys(index.similar("x", ids=[ids["x"], ids["y"]])) == ["y"]
    assert index.compare("x", "y")[0]["value"] > 0.9999

    index.pair_reject("d00000", "y")
    for k in 19, 30:
        rows = index.similar("d00000", k)
        assert len(rows) == k and not {"d00002", "x", "y"} & set(keys(rows))
    assert index.similar("d00000", metadata={"open": True}) == []
    assert "d00000" not in keys(index.similar("x", 100))


def test_a_rejected_pair_stays_out_when_an_edit_makes_copies_of_it(index, write_jsonl):
    records = generated(12, subjects=2)
    index.run(write_jsonl(records), language="en")
    index.pair_reject("d00000", "d00002")
    for number in 2, 4:
        records[number] = records[0] | {"id": records[number]["id"]}
    index.run(write_jsonl(records))

    for key, other in ("d00000", "d00002"), ("d00002", "d00000"):
        found = keys(index.similar(key))
        assert found[0] == "d00004" and other not in found


def test_near_duplicates_leave_room_for_the_rest(index, write_jsonl):
    records = generated(200, subjects=10)
    original = records[0] | {"text": " ".join(one["text"] for one in records[:40:10])}
    versions = [original | {"id": f"v{n}", "text": original["text"] + " a" * n} for n in range(30)]
    index.run(write_jsonl(records[40:] + versions), language="en", boilerplate=0)

    def marks(key, k, **choices):
        rows = index.similar(key, k, **choices)
        return "".join("DV"[row["key"][0] == "v"] + "*" * row["near_duplicate"] for row in rows)

    assert marks("v0", 8) == "V*V*DDDDDD"
    assert marks("v0", 3, near_duplicates=0) == "DDD"
    assert marks("v0", 3, near_duplicates=3) == "V*V*V*"
    assert marks("v0", 4, min_score=0.9) == "V*V*V*V*"  # Nothing else fills the places.
    assert marks("v0", 4, min_score=0.9, near_duplicates=1) == "V*"
    # Seen from elsewhere, the versions repeat each other.
    outside = index.similar("v0", 1, near_duplicates=0)[0]["key"]
    found = marks(outside, 20)
    assert (found.count("V"), found.count("*"), found.count("D")) == (6, 5, 14)
