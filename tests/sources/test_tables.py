import io
import zipfile
from datetime import date, datetime

import pytest
import xlsxwriter

from indexer.sources import delimited, workbook
from indexer.sources.records import Document
from tests.sources.reading import documents, parsed, records, refusal, saved

CSV = (
    "Nr.;Titel;Inhalt;Datum;Autor\n"
    '17;Größe;"Süßer ""Honig""; viel\n\nWachs";01.02.2024;Ute\n'
    "18;1984;Pollen für 5 €;;\n"
)
HEADER = ["Nr.", "Titel", "Inhalt", "Datum", "Autor"]
BODY = 'Süßer "Honig"; viel\n\nWachs'
ROWS = [HEADER, [17, "Größe", BODY, datetime(2024, 2, 1, 9), "Ute"], [18, 1984, "Pollen für 5 €"]]
EXPECTED = [
    Document("17", "Größe", BODY.encode(), published=date(2024, 2, 1), metadata='{"Autor":"Ute"}'),
    Document("18", "1984", "Pollen für 5 €".encode()),
]


def separated(separator):
    return CSV.replace(";", separator).replace(f"{separator} viel", "; viel")


SAVED = {
    "semicolons": CSV,
    "commas": separated(","),
    "commas and spaces": separated(", "),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "declared": "sep=~\n" + separated("~"),
    "bom": CSV.encode("utf-8-sig"),
    "bom and quotes": CSV.replace("Nr.", '"Nr."').encode("utf-8-sig"),
    "utf-16": separated("\t").replace("\n", "\r\n").encode("utf-16"),
    "mac": CSV.replace("\n", "\r").encode("mac-roman"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "carriage returns": CSV.replace("\n", "\r"),
    "empty rows": "\n;;;;\n" + CSV.replace("Ute\n", "Ute\n\n;;;;\n") + " \n",
    "title": 'Inhalt\n"Bienen" und mehr, Stand 2024;;;;\n\n' + CSV,
    "float ids": CSV.replace("17;", "17.0;"),
    "short row": CSV.replace("€;;", "€"),
    "trailing separators": CSV.replace("Ute", "Ute;").replace("€", "€;"),
    "header again": CSV.replace("\n18", "\nNr.;Titel;Inhalt;Datum;Autor\n18"),
    "a total": CSV + "Gesamtergebnis;;;;2\n",
    "nul": CSV.replace("Pollen", "Pol\0len") + "\n" * 100,
    "utf-16 without bom": CSV.encode("utf-16-le"),
}


@pytest.mark.parametrize("name", SAVED)
def test_text_tables_as_saved(tmp_path, name, caplog):
    assert documents(saved(tmp_path / "a.CSV", SAVED[name])) == EXPECTED
    assert not caplog.messages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_may_end_anywhere(tmp_path, monkeypatch, encoding):
    path = saved(tmp_path / "a.csv", ("id,text\n1," + "a🐝ä" * 20).encode(encoding))
    for size in range(30, 60, 2):
        monkeypatch.setattr(delimited, "_SAMPLE_BYTES", size)
        assert documents(path) == [Document("1", "", "a🐝ä".encode() * 20)]


@pytest.mark.parametrize("text", ["Größe", "it’s", "Пчёлы"])
def test_rows_in_two_encodings_are_refused(tmp_path, text):
    windows = "id,text\n1,Die Königin fliegt früh über süßen Klee\n2,Viel Spaß…\n".encode("cp1252")
    assert documents(saved(tmp_path / "a.csv", windows))[1].body == "Viel Spaß…".encode()
    path = saved(tmp_path / "a.csv", windows + f"3,{text}\n".encode())
    assert refusal(path).startswith("a.csv, line 4: this row is in UTF-8")


def test_another_encoding_after_the_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_BYTES", 12)
    path = saved(tmp_path / "a.csv", "id,text\n1,plain\n2,süß\n".encode("cp1252"))
    assert refusal(path).startswith("a.csv, line 3: not valid UTF-8")
    assert documents(saved(path, "id,text\n1,plain\n2,süß\n"))[1].body == "süß".encode()


def test_a_long_cell(tmp_path, monkeypatch):
    path = saved(tmp_path / "a.csv", 'id,text\n1,"' + "Honig\n" * 50_000 + '."')
    assert len(documents(path)[0].body) == 300_001
    monkeypatch.setattr(delimited, "MAX_DOCUMENT_BYTES", 1_000)
    assert refusal(path).startswith("a.csv, line 2: larger than the limit")


def test_only_a_total_without_title_and_text_is_no_document(tmp_path):
    path = saved(tmp_path / "a.csv", "id,title,text\nsum,SUM,\nSumme,,plus\nsummer,,\nTotal:,,\n")
    assert [one.key for one in documents(path)] == ["sum", "Summe", "summer"]


def test_tsv_without_quoting(tmp_path):
    path = saved(tmp_path / "a.tsv", 'id\ttext\n1\t"Yes," she said\n2\ta 5" nail\n')
    assert [one.body for one in documents(path)] == [b'"Yes," she said', b'a 5" nail']


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2,B,one, two\n", "line 4: the header has 3 cells and this row 4"),
        ("2,B, C,\n", "line 4: the header has 3 cells and this row 4"),
        ("2,B,one\ntwo\n", "line 5: the header has 3 cells and this row 1"),
        ('2,B,"open\n3,C,x\n', "line 4: a quoted cell in this row is never closed"),
        ('2,B,"open\n3,C,"x"\n', "line 4: a quoted cell in this row has a stray quote on line 5"),
        (",B,x\n", 'line 4: the "id" is empty'),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, message):
    path = saved(tmp_path / "a.csv", 'id,title,text\n1,A,"two\nlines"\n' + rows)
    assert refusal(path).startswith(f"a.csv, {message}")


def test_rows_between_two_stray_quotes_are_reported(tmp_path, caplog):
    records(saved(tmp_path / "a.csv", 'id,text\n1,"open\n2,Bees, wasps\n3,a nail of 5"\n4,x\n'))
    assert "a.csv, lines 2 to 4: read as one row" in caplog.text


def test_prose_is_not_taken_for_rows(tmp_path, caplog):
    records(saved(tmp_path / "a.csv", 'id,text\n1,"Bees\n""Yes,"" she said, 20,000 of them"'))
    records(saved(tmp_path / "b.csv", 'id,text\n1,"Bienen\nSie fliegen 2,5 km weit"'))
    assert not caplog.messages


def test_a_header_that_is_not_understood(tmp_path):
    path = saved(tmp_path / "a.csv", "Liste\nSignatur;Wortlaut\nA1;Honig\n")
    assert refusal(path).startswith(
        "a.csv, line 2: there is no \"id\" field (found: 'Signatur', 'Wortlaut')"
    )
    fields = {"id": "signatur", "text": "Wortlaut"}
    assert documents(path, fields=fields) == [Document("A1", "", b"Honig")]
    assert 'no field "Kopf" for --field title' in refusal(path, fields=fields | {"title": "Kopf"})


def test_unnamed_and_repeated_columns_are_kept(tmp_path):
    [document] = documents(saved(tmp_path / "a.csv", ",id,text,tag,tag\n0,a,x,b,c\n"))
    assert document.metadata == '{"column 1":"0","tag":"b","tag 5":"c"}'


def test_a_row_is_parsed_again_when_it_or_the_header_changes(tmp_path):
    path = tmp_path / "a.csv"
    first = records(saved(path, CSV))
    assert parsed(records(saved(path, CSV.replace("Pollen", "Harz")), first)) == ["18"]
    assert parsed(records(saved(path, CSV.replace("Autor", "Imker")), first)) == ["17", "18"]


def spreadsheet(path, corner=(0, 0), hidden=(), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd.mm.yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, corner[0]):
                sheet.write_row(number, corner[1], row)
            if name in hidden:
                sheet.hide()
    return path


def test_a_sheet_reads_like_its_csv(tmp_path):
    rows = [["Bestand"], [], *ROWS[:2], [], ROWS[2]]
    sheets = {"Info": [["Hinweise"]], "Texte": rows, "Leer": [], "Alt": ROWS}
    found = records(spreadsheet(tmp_path / "a.XLSX", (2, 1), ["Alt"], **sheets))
    assert [record.document for record in found] == EXPECTED
    assert found[1].place.endswith("a.XLSX, sheet 'Texte', row 8")
    assert parsed(records(tmp_path / "a.XLSX", found)) == []


def test_several_sheets_need_a_choice(tmp_path):
    path = spreadsheet(tmp_path / "a.xlsx", Alt=ROWS[:2], Neu=ROWS)
    assert refusal(path) == "a.xlsx: 'Alt', 'Neu' all hold records; choose with --sheet"
    assert documents(path, sheet="neu") == EXPECTED
    assert refusal(path, sheet="Mai").endswith("one of 'Alt', 'Neu'")


def test_spreadsheets_that_cannot_be_read(tmp_path, monkeypatch):
    whole = spreadsheet(tmp_path / "a.xlsx", Texte=ROWS).read_bytes()
    for content in b"", CSV, whole[:-200]:
        assert "cannot be read as a spreadsheet" in refusal(saved(tmp_path / "a.xlsx", content))
    assert "binary data" in refusal(saved(tmp_path / "a.csv", whole))
    packed = io.BytesIO(whole)
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/large.xml", " " * 200_000)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100_000)
    assert "unpacks to more than" in refusal(saved(tmp_path / "a.xlsx", packed.getvalue()))
