"""The analysis of a text in SQL, against the run's. The test server has locale C."""

import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from indexer import DatabaseError
from indexer.ragged import Lines
from indexer.text.words import fold, split, tidy
from tests.samples import EXAMPLES, generated

pytestmark = pytest.mark.german

FOOTER = "Subscribe to our splendid newsletter before 31 May. All rights reserved.\nImprint"
WORDS = """Größe GRÖSSE doesn't doesn’t l'eau d'o'er qu’il z.B. 3,5 1.000 1990's a_b x:y col·la
           Οδυσσεύς ΟΔΟΣ Москва ЁЖ İstanbul ISPARTA ﬁn ǅ ٣٤ हिन्दी 한국어 漢字 Ⅷ צה"ל ג׳ל"""
PIECES = [
    *WORDS.split(),
    *" \n\t.,:;!?'’_-·„“…。।\\[]^%#aeZ19é\u0301\u00ad\u2060\u200d\u00a0😀",
    *'"א\u05f4',
    "Gro\u0308ße",
    "x" * 119,
]
texts = st.lists(
    st.sampled_from(PIECES) | st.characters(min_codepoint=1, codec="utf-8"), max_size=25
).map("".join)

# Each stored vector of a document without a title, beside the vector of its text. The dash
# keeps the text from being recognised.
DIFFERENCES = """
    SELECT d.key, v.* FROM indexer.documents d, LATERAL (
        SELECT term_id, stored.mark, fresh.mark, stored.weight, fresh.weight
        FROM indexer_private.document_vector(d.id) stored
        FULL JOIN (SELECT * FROM indexer_private.text_vector(d.body || ' -', d.language)
                   WHERE weight > 0) fresh
            USING (term_id, count)
        WHERE (stored.mark = fresh.mark AND abs(stored.weight - fresh.weight) < 1e-5) IS NOT TRUE) v
"""


def vector(index, text, language=None):
    query = "SELECT * FROM indexer_private.text_vector(%s, %s) ORDER BY term_id"
    return index.sql(query, [text, language])


def test_passages_and_words_are_those_of_the_run(index):
    @given(texts)
    @example(" ".join(PIECES))
    @settings(max_examples=400)
    def check(text):
        words = split([text.encode()])
        running = words.spellings.take(words.numbers).tolist()
        passages = [" ".join(running[a:b]) for a, b in pairwise(words.passage_offsets)]
        assert index.sql("SELECT indexer_private.passages(%s)", [text]) == [{"passages": passages}]

    check()


@pytest.mark.parametrize("language", ["de", "tr", "sh", "ar"])
def test_folding_is_that_of_the_run(index, write_jsonl, tmp_path, language):
    if language != "de":
        (tmp_path / "words.txt").write_text("one 5\ntwo 3\n")
        index.lexicon_import(tmp_path / "words.txt", language)
        index.run(write_jsonl([{"id": 1, "text": "one"}]), language=language)
    written = " ".join([*PIECES, "Țară ȘEKER Љубав культуры كَلِمَة الـعـربية ﻻ"])
    spellings = split([(written + unicodedata.normalize("NFD", written)).encode()]).spellings
    words = spellings.tolist()
    [row] = index.sql("SELECT indexer_private.folded(%s, %s)", [words, language])
    assert row["folded"] == fold(tidy(Lines.of(words)), language).tolist()


def test_a_documents_text_gives_its_stored_vector(index, write_jsonl):
    bodies = [path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*/*.txt"))]
    bodies[::4] = [f"{body}\n{FOOTER.replace('31', str(n))}" for n, body in enumerate(bodies[::4])]
    bodies += [
        "Die Größe der Quarzitbrecher und des Quarzitbrechers ist 3,5 oder 1234567. Imprint",
        "It doesn't matter to the zorblings of the 1990's what a zorbling is. " + "Oboe " * 300,
    ]
    source = write_jsonl([{"id": n, "title": " ", "text": body} for n, body in enumerate(bodies)])
    for options in {}, {"min_class": 6, "min_count": 300, "stop_terms": ["stars", "zorblinged"]}:
        index.run(source, **options)
        assert (
            index.sql("SELECT FROM indexer.documents WHERE title <> '' HAVING count(*) > 0") == []
        )
        assert len(index.sql("SELECT passage FROM indexer.boilerplate")) == 3
        assert index.sql(DIFFERENCES) == []
    assert vector(index, "Star") == []


def test_a_documents_own_text_finds_it_first(index, write_jsonl):
    records = [one | {"text": f"{one['text']}.\n{FOOTER}"} for one in generated(30, subjects=2)]
    # Here the title outweighs the body, whose words alone are nearer to the second document.
    body = "The oboe and the bassoon are played with a reed, and the tuba is not played with one"
    records += [
        {"id": "titled", "title": "Quartzite gneiss basalt schist", "text": body},
        {"id": "plain", "title": "Oboe", "text": body + " at all"},
    ]
    index.run(write_jsonl(records), language="en")
    assert index.sql("TABLE indexer.boilerplate")
    for record in records:
        for text in record["text"] + "\n", f"{record['title']}\n\n{record['text']}":
            [best] = index.similar(text=text, k=1)
            assert (best["key"], best["score"]) == (record["id"], pytest.approx(1, abs=1e-5))
    for record in records[:30]:
        assert index.similar(text=record["text"].replace(" ", "  "))[0]["key"] == record["id"]


def test_short_empty_and_long_texts(index, write_jsonl):
    assert vector(index, "Oboe") == []
    index.run(write_jsonl(generated(20)), language="en")
    for text in "Oboe", "the", "qzxqzx", "Größe!":
        assert [row["weight"] for row in vector(index, text)] == [pytest.approx(1)]
    for text in "", " ?! ", "漢字", None:
        assert vector(index, text) == []
    weights = [row["weight"] for row in vector(index, "Oboes and an oboe, qzxqzx. " * 2000)]
    assert np.linalg.norm(weights) == pytest.approx(1)
    with pytest.raises(DatabaseError, match="has 1000001 characters, and the limit is 1000000"):
        vector(index, "x" * 1_000_001)


def test_the_language_is_one_of_the_archives_unless_it_is_given(index, write_jsonl):
    index.run(write_jsonl(generated(5)), language="en")
    assert vector(index, "Bienen") == vector(index, "Bienen", "en") != vector(index, "Bienen", "de")
    index.run(write_jsonl([{"id": 1, "text": "Die Biene"}], "de.jsonl"), language="de")
    assert vector(index, "Bienen") == vector(index, "Bienen", "de")
    assert vector(index, "sailing") == vector(index, "sailing", "en")
    with pytest.raises(DatabaseError, match="language 'xx'; choose from: de, en"):
        vector(index, "Bienen", "xx")
