import math

import pytest

from indexer import Index, SourceError, UsageError
from tests.samples import generated, snapshot

pytestmark = pytest.mark.german

COMMON = 9_000_000
RARE = {"mesilane": 30, "taru": 20, "kärg": 10, "nektar": 3, "õietolm": 2}
TEXT = "ja mesilane taru kärg nektar õietolm tundmatu"


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="words.txt"):
        path = tmp_path / name
        path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
        return path

    return save


@pytest.fixture
def estonian(saved):
    return saved([("ja", COMMON), *RARE.items()])


def descriptors(index, key):
    query = """SELECT term, relevance_class FROM indexer.postings
               JOIN indexer.documents ON id = document_id WHERE key = %s"""
    return {row["term"]: row["relevance_class"] for row in index.sql(query, [key])}


def test_listing_and_looking_up_need_no_index(tmp_path):
    index = Index(tmp_path / "none")
    listed = {row["language"]: row for row in index.lexicon_list()}
    assert (listed["de"]["source"], listed["de"]["stemmer"]) == ("wordfreq, large list", "german")
    assert (listed["is"]["source"], listed["is"]["stemmer"]) == ("wordfreq, small list", None)
    [row] = index.lexicon_lookup("Husene", "da")
    assert row["term"] == "hus" and "huset" in row["forms"]
    with pytest.raises(UsageError, match="name one with --language"):
        index.lexicon_lookup("Haus")
    assert not (tmp_path / "none").exists()


def test_a_word_is_looked_up_in_every_loaded_lexicon(index):
    german, english = index.lexicon_lookup("GRÖSSEN")
    assert [german] == index.lexicon_lookup("Größen", "de")
    assert german["form"] == "grössen" and "grösse" in german["forms"]
    assert 0 < german["frequency"] < german["term_frequency"]
    assert (english["language"], english["frequency"]) == ("en", 0)
    with pytest.raises(UsageError, match="holds no word"):
        index.lexicon_lookup("?!")
    with pytest.raises(UsageError, match="no lexicon for the language Estonian"):
        index.lexicon_lookup("taru", "et")


def test_a_language_known_only_through_an_import(index, estonian, write_jsonl):
    total = COMMON + sum(RARE.values())
    imported = index.lexicon_import(estonian, "Estonian")
    assert (imported["language"], imported["forms"], imported["words"]) == ("et", 6, total)
    source = write_jsonl([{"id": "a", "text": TEXT}, {"id": "b", "text": f"{TEXT} ja"}])
    assert index.run(source, language="et").edges == 1

    seen_thrice = [count for count in RARE.values() if count >= 3]
    classes = [math.floor(math.log2(1 / (7 * count / total))) for count in seen_thrice]
    assert sorted(descriptors(index, "a").values()) == classes
    index.run(min_count=2)
    assert len(descriptors(index, "a")) == 5

    index.lexicon_reset("et")
    assert "et" not in {row["language"] for row in index.lexicon_list()}
    with pytest.raises(UsageError, match="no lexicon for the language Estonian"):
        index.run()


def test_an_import_mends_documents_that_had_no_lexicon(index, estonian, write_jsonl):
    assert index.run(write_jsonl([{"id": "a", "text": TEXT, "language": "et"}])).problems == 1
    index.lexicon_import(estonian, "et")
    assert index.run().problems == 0 and len(descriptors(index, "a")) == 4


def test_a_leipzig_list_is_folded_and_summed(index, saved):
    entries = {"!": 500, "Tŷ": 5, "tŷ": 2, "tŷ mawr": 4, "de-ddwyrain": 3, "de": 10}
    path = saved((n, word, count) for n, (word, count) in enumerate(entries.items(), 1))
    assert index.lexicon_import(path, "cy")["words"] == 23
    rows = index.sql("SELECT form, frequency * 23 AS n FROM indexer.lexicon WHERE language = 'cy'")
    assert {row["form"]: round(row["n"]) for row in rows} == {"tŷ": 7, "de": 13, "ddwyrain": 3}


def test_base_forms_join_counts_before_the_minimum_applies(index, saved, write_jsonl):
    words = saved([("a", COMMON), ("gwenyn", 2), ("gwenynen", 1), ("mêl", 2)])
    table = saved([("Gwenyn", "gwenynen"), ("wenyn", "gwenynen")], "bases.txt")
    index.lexicon_import(words, "cy", table)
    [row] = index.lexicon_lookup("wenyn", "cy")
    assert (row["term"], row["forms"]) == ("gwenynen", ["gwenyn", "gwenynen", "wenyn"])
    index.run(write_jsonl([{"id": "a", "text": "wenyn a mêl"}]), language="cy")
    assert list(descriptors(index, "a")) == ["gwenynen"]


def test_a_changed_lexicon_redoes_the_analysis_and_a_reset_undoes_it(index, saved, write_jsonl):
    index.run(write_jsonl([{"id": "a", "text": "og biavler bistade hus"}]), language="da")
    before = snapshot(index)
    assert "hus" not in descriptors(index, "a")

    index.lexicon_import(saved([("og", COMMON), ("huset", 5)]), "da")
    assert snapshot(index) == before
    [danish] = (row for row in index.lexicon_list() if row["language"] == "da")
    assert danish["source"].startswith("words.txt") and danish["loaded_forms"] == 2
    assert index.run().changed == 0 and list(descriptors(index, "a")) == ["hus"]
    assert "descriptors" not in index.run().seconds

    index.lexicon_import(saved([("og", COMMON), ("huset", 2)]), "da")
    index.run()
    assert descriptors(index, "a") == {}

    index.lexicon_reset("da")
    index.run()
    assert snapshot(index) == before


def test_a_lexicon_is_built_from_any_source(index, write_jsonl, tmp_path, caplog):
    records = generated(1200)
    other = {"id": "x", "text": "Bienenstock", "language": "de"}
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.md").write_text("# Gwenyn\n\ngwenyn GWENYN")
    built = index.lexicon_build(write_jsonl([*records, other]), tmp_path / "notes", language="cy")
    [row] = index.lexicon_lookup("gwenyn", "cy")
    own = round(row["frequency"] * built["words"])
    assert own >= 3
    assert built["words"] == own + sum(len(one["text"].split()) + 1 for one in records)
    assert index.lexicon_lookup("Bienenstock", "cy")[0]["forms"] == []
    assert "expect few descriptors" in caplog.text and index.documents() == []

    query = "SELECT 1 AS id, 'un dau dau' AS text"
    assert index.lexicon_build(query=query, language="cy")["forms"] == 2


def test_a_bad_table_of_base_forms_is_refused_before_the_counting(index, write_jsonl, tmp_path):
    bad = write_jsonl([{"id": 1}])
    with pytest.raises(SourceError, match=r"gone\.tsv"):
        index.lexicon_build(bad, language="et", base_forms=tmp_path / "gone.tsv")


def test_mistakes_leave_the_lexicons_alone(index, saved, estonian, write_jsonl, tmp_path):
    before = index.lexicon_list()
    for error, message, attempt in [
        (SourceError, "cannot be read", lambda: index.lexicon_import(tmp_path / "no", "de")),
        (SourceError, "holds no words", lambda: index.lexicon_import(saved([("!", 1)], "x"), "de")),
        (SourceError, "cannot be read", lambda: index.lexicon_import(estonian, "de", "absent")),
        (UsageError, "without spaces", lambda: index.lexicon_import(estonian, "zh")),
        (
            SourceError,
            "holds no words",
            lambda: index.lexicon_build(write_jsonl([]), language="de"),
        ),
        (SourceError, "or folder$", lambda: index.lexicon_build(tmp_path / "no", language="de")),
        (UsageError, "name the sources", lambda: index.lexicon_build(language="de")),
        (UsageError, "no lexicon of its own", lambda: index.lexicon_reset("de")),
    ]:
        with pytest.raises(error, match=message):
            attempt()
    assert index.lexicon_list() == before
