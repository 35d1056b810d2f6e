"""Boilerplate, stop terms, copies and form letters."""

import pytest

from indexer import Index
from tests.samples import generated, snapshot

FOOTER = (
    "\n\n--\nQuillfeather Haberdashery\nZeppelin Esplanade 12\n"
    "This epistle is confidential. Unauthorised dissemination, transcription or lithography "
    "is actionable (reference {}).\n"
)
LETTER = """Dear {name},

your harpsichord and clavichord were appraised by our luthier for {name} on {day} May.
The soundboard, plectrum and escapement show no delamination. We recommend a humidifier.
Please quote the number {number} in all correspondence with the conservatory.

Yours faithfully"""


def with_footer(records):
    return [r | {"text": r["text"] + FOOTER.format(n)} for n, r in enumerate(records)]


def name(number):
    return "Mc" + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))


def count(index, view):
    return index.sql(f"SELECT count(*) FROM indexer.{view}")[0]["count"]


def test_a_footer_changes_nothing_but_the_stored_body(index, new_database, english, write_jsonl):
    records = generated(60)
    index.run(write_jsonl(with_footer(records[:25]) + records[25:]), language="en")
    with Index(new_database(english)) as plain:
        plain.run(write_jsonl(records), language="en")
        views = "edges", "neighbours", "clusters", "links"
        assert snapshot(index, *views) == snapshot(plain, *views)
    assert count(index, "documents WHERE body LIKE '%Quillfeather%'") == 25
    ignored = index.sql("SELECT * FROM indexer.boilerplate ORDER BY passage")
    assert ignored[0] == {"passage": "Quillfeather Haberdashery", "documents": 25}
    assert ignored[-1] == {"passage": "Zeppelin Esplanade #", "documents": 25}


def test_old_documents_are_analysed_again_when_a_footer_crosses_the_threshold(index, write_jsonl):
    records = with_footer(generated(10, subjects=10))
    for size, edges in (9, 36), (10, 0), (9, 36):
        assert index.run(write_jsonl(records[:size]), language="en").edges == edges
        assert bool(count(index, "boilerplate")) == (not edges)
    assert index.run(write_jsonl(records), preset="paper").edges == 45


def test_a_repeated_tag_is_not_boilerplate(index, write_jsonl):
    index.run(write_jsonl([r | {"text": r["text"] + "\nharpsichord"} for r in generated(30)]))
    assert count(index, "postings WHERE term = 'harpsichord'") == 30


@pytest.mark.german
def test_stop_terms_apply_in_every_form_and_are_remembered(index, write_jsonl):
    texts = ["the harpsichords", "a Harpsichord"]
    source = write_jsonl([{"id": n, "text": text} for n, text in enumerate(texts)])
    index.run(source, language="en", stop_terms=["Harpsichord"])
    index.run(rebuild=True)
    assert index.sql("SELECT * FROM indexer.stop_terms") == [{"word": "harpsichord"}]
    assert (count(index, "postings"), index.similar(0)) == (0, [])
    index.run(unstop_terms=["harpsichord"])
    assert [row["key"] for row in index.similar(0)] == ["1"]


def test_copies_follow_the_smallest_key_and_answer_for_their_group(index, write_jsonl):
    def leaders():
        query = """SELECT copy.key, leader.key AS leader FROM indexer.documents copy
                   JOIN indexer.documents leader ON leader.id = copy.duplicate_of"""
        return {row["key"]: row["leader"] for row in index.sql(query)}

    records = generated(40)
    copies = [records[3] | {"id": key} for key in ("z", "a", "m")]
    index.run(write_jsonl(records + copies), language="en")
    assert leaders() == {"d00003": "a", "m": "a", "z": "a"}
    answer = index.similar("a", near_duplicates=0)
    assert len(answer) == 10
    assert index.similar("z", near_duplicates=0) == answer
    stored = snapshot(index, "neighbours", "clusters", "links")
    for rows in stored.values():
        by_key = [[row[1:] for row in rows if row[0] == f"archive:{key}"] for key in "az"]
        assert by_key[0] == by_key[1] != []
    assert not {row[2] for row in stored["neighbours"]} & {"archive:z", "archive:m"}

    index.run(write_jsonl(records + copies[:1]))
    assert leaders() == {"z": "d00003"}
    assert index.similar("z", near_duplicates=0) == answer


def test_a_short_body_under_another_title_is_no_copy_nor_is_an_empty_one(index, write_jsonl):
    texts = [("Oboe", "No description."), ("Tuba", "No description."), ("", ""), ("", "")]
    index.run(write_jsonl([{"id": n, "title": t, "text": b} for n, (t, b) in enumerate(texts)]))
    assert count(index, "documents WHERE duplicate_of IS NOT NULL") == 0


@pytest.mark.parametrize("size", [900, 1_100, 10_000])
@pytest.mark.parametrize("varied", [False, True], ids=["copies", "template"])
def test_letters_cost_linear_space_and_leave_the_rest_alone(index, write_jsonl, size, varied):
    letters = [
        {"id": f"letter {n}", "text": LETTER.format(name=name(v), day=v % 28 + 1, number=v)}
        for n in range(size)
        for v in [n * varied]
    ]
    own_edges = index.run(write_jsonl(generated(100)), language="en").edges
    summary = index.run(write_jsonl(generated(100) + letters))
    assert summary.edges == own_edges > 0
    assert count(index, "postings WHERE NOT productive") == 0
    assert count(index, "documents WHERE duplicate_of IS NOT NULL") == (0 if varied else size - 1)
