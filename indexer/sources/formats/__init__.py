"""The bytes of one file as a document. Each format's module has `parse(data) -> Content`."""

from importlib import import_module
from typing import NamedTuple

from indexer.languages import language_code
from indexer.sources.dates import parse_date
from indexer.sources.formats.content import Content, PassingError, UnreadableError, clean
from indexer.sources.formats.titles import plain, title_of
from indexer.sources.options import Options
from indexer.sources.records import MAX_DOCUMENT_BYTES, TOO_LARGE, Document, as_json, one_line

MAX_FILE_BYTES = 500_000_000  # For files that hold images beside their text.


class Format(NamedTuple):
    module: str
    max_bytes: int = MAX_DOCUMENT_BYTES
    cheap: bool = False  # Too quickly parsed to be sent to another process by itself.
    fragile: bool = False  # Even a small file can crash or hang its parser.


MBOX = Format("mail")  # The limit is one message's.
_FORMATS = {
    extension: kind
    for extensions, kind in {
        "txt text": Format("text", cheap=True),
        "md markdown": Format("markdown"),
        "html htm xhtml": Format("html"),
        "pdf": Format("pdf", MAX_FILE_BYTES, fragile=True),
        "docx": Format("docx", MAX_FILE_BYTES),
        "odt": Format("odt", MAX_FILE_BYTES),
        "doc rtf": Format("libreoffice", MAX_FILE_BYTES, fragile=True),
        "eml": Format("mail"),
        "mbox": MBOX,
    }.items()
    for extension in extensions.split()
}


class Outcome(NamedTuple):
    """A document, a problem, both (it has no text, say) or neither (it is a draft)."""

    document: Document | None = None
    problem: str | None = None
    lasting: bool = True  # The same bytes would give the same problem again.


def format_of(name: str) -> Format | None:
    _, dot, extension = name.lower().rpartition(".")
    return _FORMATS.get(extension) if dot or extension == "mbox" else None  # Apple Mail's name


def parse(kind: Format, key: str, data: bytes, options: Options) -> Outcome:
    parser = import_module(f"{__name__}.{kind.module}")
    try:
        content = parser.parse(data)
        return Outcome() if content.draft and not options.drafts else _filed(key, content, options)
    except UnreadableError as error:
        return Outcome(problem=str(error))
    except (PassingError, MemoryError, ImportError, OSError) as error:
        return Outcome(problem=str(error) or "not enough memory to read it", lasting=False)
    except RecursionError:
        return Outcome(problem="nested too deeply to be read")
    except Exception as error:  # Libraries fail on damaged files in more ways than they document.
        cause = one_line(str(error))[:150] or type(error).__name__
        return Outcome(problem=f"damaged, or not what its extension says ({cause})")


def _filed(key: str, content: Content, options: Options) -> Outcome:
    body = clean(content.body).encode()
    if len(body) > MAX_DOCUMENT_BYTES:
        raise UnreadableError(f"its text is {TOO_LARGE}")
    metadata = {name: value for name, value in content.metadata.items() if value is not None}
    language = published = problem = None
    try:
        language = language_code(content.language) if content.language else None
    except ValueError as error:
        metadata["language"], problem = content.language, f"its language is ignored: {error}"
    try:
        published = parse_date(content.date, options.date_order) if content.date else None
    except ValueError as error:
        if content.date_is_stated:
            metadata["date"], problem = content.date, f"indexed without a date: {error}"
    document = Document(
        key,
        title_of(key, content),
        body,
        language,
        one_line(clean(content.url)) or None,
        published,
        tuple(filter(None, map(plain, content.aliases))),
        as_json(metadata, clean),
    )
    return Outcome(document, problem if body else content.if_empty)
