import pytest

from benchmarks.readers import pdf_of
from tests.sources.formats.reading import body, document, outcome, refusal


def page(*lines):
    return [(700 - 12 * number, 10, line) for number, line in enumerate(lines) if line]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["die Bienen-", "königin"], "die Bienenkönigin"),
        (["die Nord-", "Süd-Achse"], "die Nord-Süd-Achse"),
        (["der Ein-", "und Ausflug"], "der Ein- und Ausflug"),
        (["a well-known and well-", "known bee"], "a well-known and well-known bee"),
        (["the years 1990-", "1995"], "the years 1990-1995"),
        (["one", "two", "", "three", "four"], "one two\n\nthree four"),
    ],
)
def test_lines_become_paragraphs(lines, expected):
    assert body("a.pdf", pdf_of([page(*lines)])) == expected


def test_a_word_continues_past_running_heads_and_page_numbers():
    texts = [page("Es summt", "die Bienen-"), page("königin im", "Stock.")]
    pages = [[(800, 10, "Bericht"), *t, (40, 10, f"Seite {n}")] for n, t in enumerate(texts)]
    assert body("a.pdf", pdf_of(pages)) == "Es summt die Bienenkönigin im Stock."


@pytest.mark.parametrize(
    ("stored", "size", "title"),
    [("Honig", 20, "Honig"), ("Microsoft Word - Dokument1", 20, "Wachs"), ("a.doc", 10, "scan 7")],
)
def test_titles(stored, size, title):
    pages = [
        [(750, size, "Wachs"), *page("Die Bienen schwitzen es aus", "und bauen Waben daraus.")]
    ]
    assert document("scan_7.pdf", pdf_of(pages, stored)).title == title


def test_a_scan_points_to_ocr():
    found = outcome("a.pdf", pdf_of([[]]))
    assert found.document.body == b""
    assert "OCR" in found.problem


@pytest.mark.parametrize("length", [0, 200])
def test_damaged(length):
    assert "damaged" in refusal("a.pdf", pdf_of([page("Text")])[:length])


def test_encrypted():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/Root"
    assert "encrypted" in refusal("a.pdf", pdf_of([page("Text")]).replace(b"/Root", lock.encode()))
