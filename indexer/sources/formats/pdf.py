"""The text layer of a PDF, with lines put together again as paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import pypdfium2 as pdfium

from indexer.sources.formats.content import ENCRYPTED, Content, UnreadableError

_SCAN = "holds no text; if it is a scan, add a text layer by OCR, for example with ocrmypdf"
_HYPHEN = "\ufffe"  # PDFium puts this for a hyphen and the line break after it.
_LINE = re.compile(rf"[^\s{_HYPHEN}](?:[^\r\n{_HYPHEN}]*[^\s{_HYPHEN}])?{_HYPHEN}?")
_BROKEN_WORD = re.compile(rf"\b(\w+){_HYPHEN}(?=(\w*))")
_CONJUNCTIONS = {"und", "oder", "bzw", "sowie", "and", "or"}  # As in "Ein- und Ausgang".
_NOTABLY = 1.15  # A ratio of heights or of line spacings that a reader would notice.


class _Line(NamedTuple):
    text: str
    bottom: float
    height: float


def parse(data: bytes) -> Content:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableError(ENCRYPTED) from None
        raise
    with closing(document):
        pages = [list(_lines(page)) for page in document]
        about = document.get_metadata_dict()
    body, heading = _paragraphs(_without_margins(pages))
    return Content(
        body,
        about["Title"],
        heading,
        date=about["CreationDate"].removeprefix("D:")[:8],
        metadata={"author": about["Author"] or None},
        if_empty=_SCAN,
    )


def _lines(page: pdfium.PdfPage) -> Iterator[_Line]:
    with closing(page), closing(page.get_textpage()) as layer:
        for line in _LINE.finditer(layer.get_text_range()):
            # A line is measured in its middle too, where no bullet or footnote mark stands.
            middle = (line.start() + line.end() - 1) // 2
            boxes = [
                layer.get_charbox(max(index, 0), loose=True)
                for position in (line.start(), middle, max(middle - 1, line.start()))
                for index in [pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, position)]
            ]
            height, bottom = sorted((top - bottom, bottom) for _, bottom, _, top in boxes)[1]
            yield _Line(line[0], bottom, height)


def _without_margins(pages: list[list[_Line]]) -> list[_Line]:
    """Drop running heads and page numbers: outermost lines that most pages have, digits aside."""

    def shape(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom)

    def outermost(page: list[_Line]) -> list[_Line]:
        ordered = sorted(page, key=lambda line: line.bottom)
        return [ordered[0], ordered[-1]] if len(page) > 2 else []

    counts = Counter(shape(line) for page in pages for line in outermost(page))
    running = {one for one, count in counts.items() if count > max(1, len(pages) / 3)}
    return [line for page in pages for line in page if not (running and shape(line) in running)]


def _paragraphs(lines: list[_Line]) -> tuple[str, str]:
    """The text, and its first paragraph if that is set larger than the rest."""
    if not lines:
        return "", ""
    steps: Counter[int] = Counter()  # Weighted by text, or formulas would set the standard.
    for above, below in pairwise(lines):
        if (step := above.bottom - below.bottom) > below.height / 2:
            steps[round(step)] += len(above.text)
    spacing = max(steps, key=steps.__getitem__, default=0)
    usual = median_low(line.height for line in lines for _ in range(len(line.text) // 10 + 1))
    parts = []
    for above, below in pairwise(lines):
        step = above.bottom - below.bottom
        small, large = sorted((above.height, below.height))
        if above.text.endswith(_HYPHEN):
            parts.append(above.text)
        elif re.search(r"\w[-\xad]$", above.text[-2:]) and below.text[0].isalnum():
            parts.append(above.text[:-1] + _HYPHEN)  # As at a page's end, where PDFium misses it.
        elif step * usual > _NOTABLY * spacing * max(large, usual) or large > _NOTABLY * small:
            parts.append(above.text + "\n\n")
        else:  # Going up means a new page or column.
            parts.append(above.text + ("\n\n" if step < 0 and above.text[-1] in ".!?" else " "))
    text = _unhyphenated("".join(parts) + lines[-1].text)
    first = text.partition("\n\n")[0]
    return text, first if lines[0].height > _NOTABLY * usual and len(first) <= 200 else ""


def _unhyphenated(text: str) -> str:
    compounds = set(re.findall(r"\b(\w+)-(?=(\w+))", text.lower()))

    def mended(match: re.Match[str]) -> str:
        left, right = match.groups()
        if right in _CONJUNCTIONS and (left[0].isupper() or right not in ("and", "or")):
            return f"{left}- "
        one_word = left[-1].isalpha() and (right[:1].islower() or (left + right).isupper())
        return left if one_word and (left.lower(), right.lower()) not in compounds else f"{left}-"

    return _BROKEN_WORD.sub(mended, text).replace(_HYPHEN, "-")
