"""Times the readers of document files: `python -m benchmarks.readers [FOLDER...]`.

Without folders it writes files of each format, and a folder of many small text files.
"""

import argparse
import io
import random
import shutil
import tempfile
import textwrap
import time
import zipfile
from collections.abc import Callable, Mapping, Sequence
from email.message import EmailMessage
from html import escape
from pathlib import Path

import wordfreq

from indexer.sources import folder
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Record

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style")
)


def zipped(parts: Mapping[str, str]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def docx_of(body: str, **parts: str) -> bytes:
    """As much of a Word file as its reader looks at."""
    style = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    main = {
        "word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {_WORD}>{style}</w:styles>",
    }
    return zipped(main | parts)


def odt_of(body: str, **parts: str) -> bytes:
    content = f"<office:document-content {_ODF}>{body}</office:document-content>"
    return zipped({"content.xml": content} | parts)


def pdf_of(pages: Sequence[Sequence[tuple[int, int, str]]], title: str = "") -> bytes:
    """Pages of lines, each with its height on the page, its font size and its text."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Title<feff{title.encode('utf-16-be').hex()}>>>",
    ]
    for lines in pages:
        stream = "\n".join(
            f"BT /F {size} Tf 50 {y} Td <{text.encode('cp1252', 'ignore').hex()}> Tj ET"
            for y, size, text in lines
        )
        resources = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R>>"
    return f"{file}{table}{trailer}\nstartxref\n{len(file)}\n%%EOF".encode()


def _pdf(title: str, paragraphs: list[str]) -> bytes:
    rows = [(18, title), (10, "")]
    rows += [(10, line) for text in paragraphs for line in [*textwrap.wrap(text, 90), ""]]
    pages = [rows[start : start + 60] for start in range(0, len(rows), 60)]
    return pdf_of([[(790 - 12 * n, *row) for n, row in enumerate(page)] for page in pages])


def _mail(title: str, paragraphs: list[str]) -> bytes:
    message = EmailMessage()
    message["From"], message["Subject"] = "office@example.org", title
    message.set_content("\n\n".join([title, *paragraphs]))
    return message.as_bytes()


def _rtf(title: str, paragraphs: list[str]) -> bytes:
    text = r"\par ".join([rf"\outlinelevel0 {title}", *(rf"\pard {one}" for one in paragraphs)])
    text = "".join(letter if letter.isascii() else rf"\u{ord(letter)}?" for letter in text)
    return rf"{{\rtf1\ansi {text}}}".encode()


def _markup(heading: str, paragraph: str, title: str, paragraphs: list[str]) -> str:
    return heading.format(escape(title)) + "".join(paragraph.format(escape(p)) for p in paragraphs)


_RUN = "<w:r><w:t>{}</w:t></w:r></w:p>"
_STYLED = '<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr>'

# By extension: a title and paragraphs as a file.
WRITERS: dict[str, Callable[[str, list[str]], bytes]] = {
    "txt": lambda title, paragraphs: "\n\n".join([title, *paragraphs]).encode(),
    "md": lambda *text: _markup("# {}\n", "\n{}\n", *text).encode(),
    "html": lambda *text: _markup("<nav>Start</nav><h1>{}</h1>", "<p>{}</p>", *text).encode(),
    "pdf": _pdf,
    "docx": lambda *text: docx_of(_markup(_STYLED + _RUN, "<w:p>" + _RUN, *text)),
    "odt": lambda *text: odt_of(_markup("<text:h>{}</text:h>", "<text:p>{}</text:p>", *text)),
    "rtf": _rtf,
    "eml": _mail,
    "mbox": lambda *text: b"From - Mon Jan  1 10:00:00 2024\n" + _mail(*text) + b"\n",
}


def _generate(root: Path, extension: str, count: int, paragraphs: int) -> None:
    words, chance = wordfreq.top_n_list("de", 20_000), random.Random(0)
    for number in range(count):
        title = " ".join(chance.choices(words, k=3))
        text = [" ".join(chance.choices(words, k=60)) + "." for _ in range(paragraphs)]
        path = root / (
            "all.mbox" if extension == "mbox" else f"{number // 500}/{number}.{extension}"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(WRITERS[extension](title, text))


def _measure(label: str, root: Path, options: Options) -> None:
    """Prints a row, unless there is nothing to read."""
    keys, problems, failed, size = {}, {}, 0, 0
    started = time.perf_counter()
    for result in folder.read(root, options, Fingerprints({}, {}, 0)):
        if isinstance(result, Record):
            keys[result.fingerprint] = result.key
            size += len(result.document.body) if result.document else 0
        else:
            failed += 1
            if result.fingerprint is not None:
                problems[result.fingerprint] = result.message
    first = time.perf_counter() - started
    for _ in folder.read(root, options, Fingerprints(keys, problems, 0)):
        pass
    again = time.perf_counter() - started - first
    if keys or failed:
        counts = f"{len(keys):,} | {failed:,} | {size / 1e6:.1f}"
        print(f"| {label} | {counts} | {first:.2f} | {again:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.readers", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--files", type=int, default=1_000, help="of each format, 1,200 words each")
    parser.add_argument("--small-files", type=int, default=50_000, help="of 120 words each")
    parser.add_argument("--processes", type=int, help="default: one per core")
    given = parser.parse_args()
    if missing := [str(root) for root in given.folders if not root.is_dir()]:
        parser.error(f"not a folder: {', '.join(missing)}")
    print("| files | documents | problems | MB of text | first read, s | unchanged, s |")
    print("|---|---|---|---|---|---|")
    for root in given.folders:
        for extension in sorted(
            {path.suffix.lower() for path in root.rglob("*") if folder.reads(path)}
        ):
            options = Options(include=(f"*{extension or 'mbox'}",), processes=given.processes)
            _measure(f"{root.name}: {extension}", root, options)
    if given.folders:
        return
    sets = [(extension, extension, given.files, 20) for extension in WRITERS if extension != "rtf"]
    if shutil.which("soffice"):
        sets.append(("rtf", "rtf", max(1, given.files // 100), 20))
    for label, extension, count, paragraphs in [*sets, ("small txt", "txt", given.small_files, 2)]:
        with tempfile.TemporaryDirectory() as scratch:
            _generate(Path(scratch), extension, count, paragraphs)
            _measure(label, Path(scratch), Options(processes=given.processes))


if __name__ == "__main__":
    main()
