import unicodedata

import pytest

from benchmarks.readers import WRITERS
from tests.sources.formats.reading import body, document, outcome, refusal

TITLE = "Größe der Völker"
PARAGRAPHS = ["Die Königin fliegt früh aus.", "Später finden die Bienen süßen Klee & Raps."]
TEXT = "\n\n".join([TITLE, *PARAGRAPHS])


@pytest.mark.parametrize("extension", ["txt", "md", "html", "pdf", "docx", "odt", "eml"])
def test_every_format_gives_the_same_document(extension):
    found = document(f"a.{extension.upper()}", WRITERS[extension](TITLE, PARAGRAPHS))
    assert (found.title, found.language) == (TITLE, None)
    assert found.body.decode().split() == TEXT.split()
    assert found.body.decode().startswith(f"{TITLE}\n\n")


@pytest.mark.parametrize("extension", ["txt", "md", "html"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: text.replace("nigin", "\xadni\xadgin").replace("fl", "ﬂ").encode(),
        lambda text: text.replace("Klee", "\x1b[32mKlee").encode(),
        lambda text: text.replace("Klee", "Kl\0ee").encode() + b"\0\0",
    ],
)
def test_files_as_people_save_them(extension, save):
    clean = WRITERS[extension](TITLE, PARAGRAPHS)
    assert document(f"a.{extension}", save(clean.decode())) == document(f"a.{extension}", clean)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Пчёлы собирают нектар с цветов и приносят его в улей, где он становится мёдом.",
            "cp1251",
        ),
        ("Οι μέλισσες μαζεύουν νέκταρ από τα άνθη και το φέρνουν στην κυψέλη.", "cp1253"),
        (
            "Pszczoły zbierają nektar z kwiatów i przynoszą go do ula, gdzie się zagęszcza.",
            "cp1250",
        ),
        ("It’s 5 € here", "cp1252"),
        ("plain " * 50_000 + "Die Größe der Völker", "utf-8"),
        ("~{ab~} and +AGE- are ASCII", "ascii"),
    ],
    ids=range(6),
)
def test_encodings(text, encoding):
    assert body("a.txt", text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("a.txt", "Honey\n=====\nBees make it.", "Honey"),
        ("a.txt", "# Honey\nBees make it.", "Honey"),
        ("to_the-editor.txt", "Dear editor,\n\nbees make it.", "to the editor"),
        ("2024-03-01_minutes.txt", "Bees were discussed.", "2024-03-01 minutes"),
        ("bee-keeping/index.txt", "Bees were discussed.", "bee keeping"),
    ],
)
def test_titles(name, text, title):
    assert document(name, text).title == title


def test_binary_data_is_refused():
    assert "binary" in refusal("a.txt", bytes(range(256)) * 4)


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_file_is_an_empty_document(name, text):
    found = outcome(name, text)
    assert (found.document.body, found.problem) == (b"", "holds no text")
