import shutil
import subprocess
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.readers import WRITERS, docx_of, odt_of, zipped
from indexer.sources import folder
from indexer.sources.formats import zipped as archives
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints
from tests.sources.formats.reading import body, document, refusal

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


def convert(path, kind):
    profile = f"-env:UserInstallation={(path.parent / '.profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, path.name]
    subprocess.run(command, cwd=path.parent, check=True)


def test_docx_with_changes_a_text_box_and_a_note():
    box = "<w:p><w:t>Box</w:t></w:p>"
    data = docx_of(
        "<w:p><w:t>Ho</w:t><w:softHyphen/><w:ins><w:t>ney</w:t></w:ins><w:tab/>"
        "<w:del><w:delText>old</w:delText></w:del><w:instrText>PAGE</w:instrText>"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback><w:t>flows</w:t></w:p>",
        **{
            "word/footnotes.xml": "<w:footnotes><w:p><w:t>Note</w:t></w:p></w:footnotes>",
            "docProps/core.xml": "<c><title>Wax</title><created>2024-03-01T10:00Z</created></c>",
        },
    )
    found = document("a.docx", data)
    assert (found.title, found.body) == ("Wax", b"Honey flows\n\nBox\n\nNote")
    assert found.published == date(2024, 3, 1)


def test_odt_with_changes_a_comment_and_a_note():
    data = odt_of(
        '<style:style style:name="P1" style:parent-style-name="Title"/>'
        "<text:tracked-changes><text:p>old</text:p></text:tracked-changes>"
        '<text:p text:style-name="P1">Wax</text:p><text:p>Ho<text:span>ney</text:span><text:note>'
        "<text:note-citation>1</text:note-citation><text:p>Note</text:p></text:note><text:s/>"
        "<office:annotation><text:p>Really?</text:p></office:annotation>flows</text:p>"
    )
    found = document("a.odt", data)
    assert (found.title, found.body) == ("Wax", b"Wax\n\nHoney flows\n\nNote")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", archives.OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.odt", odt_of("", **{"META-INF/manifest.xml": "<m:encryption-data/>"}), "encrypted"),
        ("a.docx", archives.OLE, "rename it to .doc"),
        ("a.docx", docx_of("")[:-30], "damaged"),
        ("a.docx", odt_of(""), "no Word document"),
        ("a.odt", docx_of(""), "no OpenDocument text"),
        ("a.odt", odt_of("<text:p>"), "damaged"),
        ("a.odt", odt_of("<text:p>" * 2_000), "limit of 1,000 levels"),
        ("a.doc", b"Just text", "neither a Word file nor RTF"),
    ],
    ids=range(9),
)
def test_refusals(name, data, cause):
    assert cause in refusal(name, data)


def test_entities_are_not_resolved(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    xml = f'<!DOCTYPE p [<!ENTITY e SYSTEM "{secret.as_uri()}">]><p>&e;</p>'
    assert "entities" in refusal("a.odt", zipped({"content.xml": xml}))


def test_unpacked_size_is_limited(monkeypatch):
    data = odt_of(f"<text:p>{'a' * 2_000_000}</text:p>")
    assert len(body("a.odt", data)) == 2_000_000
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1_000_000)
    assert "limit of 1 MB" in refusal("a.odt", data)


def test_a_missing_libreoffice_is_not_held_against_the_file(tmp_path, monkeypatch):
    (tmp_path / "a.rtf").write_bytes(WRITERS["rtf"]("Wachs", []))
    monkeypatch.setenv("PATH", str(tmp_path))
    if shutil.which("/Applications/LibreOffice.app/Contents/MacOS/soffice"):
        pytest.skip("LibreOffice is found without PATH")
    [problem] = folder.read(tmp_path, Options(), Fingerprints({}, {}, 0))
    assert "needs LibreOffice" in problem.message
    assert problem.fingerprint is None


@needs_libreoffice
def test_files_that_libreoffice_wrote(tmp_path):
    (tmp_path / "a.rtf").write_bytes(WRITERS["rtf"]("Größe", ["Die Königin fliegt."]))
    for kind in "docx", "pdf":
        convert(tmp_path / "a.rtf", kind)
    found = folder.read(tmp_path, Options(), Fingerprints({}, {}, 0))
    words = [record.document.body.decode().split() for record in found]
    assert words == [["Größe", "Die", "Königin", "fliegt."]] * 3


@needs_libreoffice
def test_a_doc_file_is_read_without_asking_for_its_linked_image(tmp_path):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            requests.append(self.raw_requestline)
            return False

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page = f'<p>Wax<img src="http://127.0.0.1:{server.server_port}/a.png" width=9 height=9>'
        (tmp_path / "a.html").write_text(page)
        convert(tmp_path / "a.html", "doc:MS Word 97")
        assert requests
        requests.clear()
        [found] = folder.parse_file(tmp_path / "a.doc")
        server.shutdown()
    assert (found.body, requests) == (b"Wax", [])
