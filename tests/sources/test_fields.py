import json
import unicodedata
from datetime import date

import pytest

from indexer.sources.fields import object_parser
from indexer.sources.options import Options
from indexer.sources.records import Document


def parse(record, **fields):
    return object_parser("a.json", Options(fields=fields))(record)


@pytest.mark.parametrize(
    "names",
    [
        "id title text language url date aliases",
        "ID Title TEXT Language URL Date Aliases",
        "_id headline body lang permalink publishedAt synonyms",
        "Nr. Überschrift Inhalt Sprache Link Veröffentlicht Synonyme",
        unicodedata.normalize("NFD", "Schlüssel Ueberschrift Volltext Sprache Link Datum Alias"),
    ],
)
def test_usual_names(names):
    values = [7, " Der\nHonig ", "süß\0", "de-AT", "/honig", "1. März 2024", ["Seim", ""]]
    assert parse(dict(zip(names.split(), values, strict=True))) == Document(
        "7", "Der Honig", "süß".encode(), "de", "/honig", date(2024, 3, 1), ("Seim",)
    )


@pytest.mark.parametrize(
    ("winner", "loser"), [("Text", "body"), ("text", "Text"), ("content", "description")]
)
def test_the_better_name_wins_and_the_other_is_metadata(winner, loser):
    document = parse({"id": 1, loser: "no", winner: "yes"})
    assert (document.body, json.loads(document.metadata)) == (b"yes", {loser: "no"})


def test_equally_good_names_need_a_choice():
    record = {"key": "k", "uuid": "u", "body": "b", "content": "c"}
    with pytest.raises(ValueError, match=r"'key', 'uuid' could be the id.*--field id=NAME"):
        parse(record)
    with pytest.raises(ValueError, match=r"'body', 'content' could be the text"):
        parse(record, id="uuid")
    expected = Document("u", "", b"c", metadata='{"key":"k","body":"b"}')
    assert parse(record, id="uuid", text="Content") == expected


def test_a_url_or_a_title_can_be_the_id():
    assert parse({"link": "/a", "text": ""}) == Document("/a", "", b"", url="/a")
    assert parse({"title": "A", "text": ""}, id="title") == Document("A", "A", b"")


def test_a_mapped_field_gives_up_its_usual_meaning():
    assert parse({"id": 1, "text": "A", "body": "b"}, title="text") == Document("1", "A", b"b")


def test_a_field_can_be_switched_off():
    document = parse({"id": 1, "text": "", "language": "Cobol"}, language="")
    assert (document.language, document.metadata) == (None, '{"language":"Cobol"}')


def test_mistakes_in_the_mapping(caplog):
    record = {"id": 1, "url": "/a", "text": ""}
    with pytest.raises(ValueError, match='no field "Nr" for --field id'):
        parse(record, id="Nr")
    parse(record, title="Kopf")
    assert 'no field "Kopf" for --field title' in caplog.text


@pytest.mark.parametrize("cell", ["A, B; C", "A, B|C", "['A, B', 'C']", '["A, B","C"]'])
def test_aliases_in_one_cell(cell):
    assert parse({"id": 1, "text": "", "aliases": cell}).aliases == ("A, B", "C")


@pytest.mark.parametrize("gap", [None, "", "NULL", "NaT", "\\N", "0000-00-00 00:00:00"])
def test_missing_values(gap):
    record = {"id": 1, "text": None, "date": gap, "url": gap, "language": gap, "aliases": gap}
    assert parse(record) == Document("1", "", b"")


def test_metadata_is_storable():
    document = parse({"id": 1, "text": "", "a\0": {"b": ["c\0", 1.5, ""]}, "d": ""})
    assert json.loads(document.metadata) == {"a": {"b": ["c", 1.5, ""]}, "d": ""}


def test_only_a_text_that_begins_as_html_is_converted():
    assert parse({"id": 1, "text": "<p>A &amp; B</p><p>C</p>"}).body == b"A & B\n\nC"
    for text in "<body> A committee.", "Write <b>bold</b> and &amp;", "<p or q> holds":
        assert parse({"id": 1, "text": text}).body == text.encode()
    with pytest.raises(ValueError, match="nested deeper"):
        parse({"id": 1, "text": "<div>" * 6_000 + "</div>"})
