"""One page's bytes with its links spliced in."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Sequence
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from indexer.publishing.splicing import markup, probes
from indexer.publishing.splicing.addresses import Addresses, File
from indexer.publishing.splicing.prose import Prose, Span
from indexer.sources import formats
from indexer.sources.formats import html
from indexer.sources.formats.content import UnreadableError, encoding_of
from indexer.sources.options import Options

CHANGED = "changed since the last run; to link such pages, first do: indexer run"

_MAX_PLACES = 200  # For one anchor. The stored place is among the first, or a later one serves.
_MAX_RETRIES = 10
_STAND_IN = "indexer:link"  # An address that tells our links from the page's own.
_RENDERED_LINK = re.compile(f'(?s)<a href="{_STAND_IN}">(.*?)</a>')
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"\w[-./'’]?\Z"), re.compile(r"[-./]?\w|[+#]")


class Link(NamedTuple):
    start: int  # In the stored body
    anchor: str
    target: File


class Page(NamedTuple):
    file: File
    digest: bytes  # SHA-256 of the stored body
    links: Sequence[Link]
    related: Sequence[File] = ()
    heading: str | None = None  # Of the related block. None leaves the page's block as it is.
    home: str = "/"
    ignore_navigation: bool = False


class Spliced(NamedTuple):
    data: bytes = b""  # Empty if there is a problem
    links: int = 0
    already_linked: int = 0
    related: int = 0
    problem: str | None = None  # Why the page is left as it is
    base_is_assumed: bool = False
    in_navigation: int = 0  # Of those already linked, the ones that the content does not link


def kind_of(path: str) -> formats.Format | None:
    """None for a file that cannot hold links."""
    kind = formats.format_of(path.rpartition("/")[2])
    return kind if kind and kind.module in ("html", "markdown") else None


def splice(page: Page, data: bytes) -> Spliced:
    try:
        codec = _codec(data)
        errors = "surrogatepass" if codec.startswith(("utf-16", "utf-32")) else "surrogateescape"
        source = data.decode(codec, errors)
        if source.encode(codec, errors) != data:
            raise UnicodeError
        return _splice(page, data, source, (codec, errors))
    except UnicodeError:
        return Spliced(problem="in an encoding that cannot be written back; save it as UTF-8")
    except UnreadableError, RecursionError:  # It could be read when it was indexed.
        return Spliced(problem=CHANGED)


def _codec(data: bytes) -> str:
    """One that keeps a byte order mark as a character."""
    name = codecs.lookup(encoding_of(data)).name
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be")
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def _splice(page: Page, data: bytes, source: str, encoding: tuple[str, str]) -> Spliced:
    kind = kind_of(page.file.path)
    assert kind
    is_markdown = kind.module == "markdown"
    if page.heading is not None:
        source = markup.without_block(source, is_markdown)
    if is_markdown:  # Rendering is slow, so only links that are still wanted get marks.
        rendered = probes.render(source)
        addresses = Addresses(page.file, "", page.home)
        addresses.note(probes.hrefs_in(html.tree(rendered[0]).root), source)
        spans = _spans(source, _unlinked(page.links, addresses), is_markdown)
        reading = probes.read_markdown(source, _starts(spans), rendered)
        addresses.note_bare(reading.body)
    else:
        spans = _spans(source, page.links, is_markdown)
        reading = probes.read_html(source, _starts(spans), bool(page.related))
        addresses = Addresses(page.file, reading.base, page.home)
        addresses.note(reading.hrefs, source)
    if sha256(reading.body.encode()).digest() != page.digest:  # Or the marks swayed the reader.
        document = formats.parse(kind, page.file.path, data, Options(drafts=True)).document
        if not document or sha256(document.body).digest() != page.digest:
            return Spliced(problem=CHANGED)

    wanted = new_to_content = _unlinked(page.links, addresses)
    if not page.ignore_navigation:
        addresses.note(reading.navigation, "")
        wanted = _unlinked(wanted, addresses)
    chosen = _choose(wanted, spans, reading)
    retries = _MAX_RETRIES
    while is_markdown and (spoiler := _spoiler(source, sorted(chosen), rendered[0])):
        del reading.offsets[spoiler[0]]
        chosen = _choose(wanted, spans, reading) if (retries := retries - 1) else {}
    insertions: list[tuple[int, str]] = []
    for span, target in sorted(chosen.items()):
        insertions += zip(span, markup.link(addresses.of(target), is_markdown), strict=True)

    related = [
        one for one in page.related if not (one in chosen.values() or addresses.is_linked(one))
    ]
    entries = [(addresses.of(one), one.title) for one in related]
    if page.heading is None or reading.end is None:
        entries = []
    elif entries and is_markdown:
        block, codec = markup.markdown_block(page.heading, entries, source), encoding[0]
        insertions.append((reading.end, block.encode(codec, "xmlcharrefreplace").decode(codec)))
    elif entries:
        insertions.append((reading.end, markup.html_block(page.heading, entries)))
    return Spliced(
        probes.inserted(source, insertions).encode(*encoding),
        links=len(chosen),
        already_linked=len(page.links) - len(wanted),
        related=len(entries),
        base_is_assumed=addresses.is_assumed and bool(insertions),
        in_navigation=len(new_to_content) - len(wanted),
    )


def _unlinked(links: Sequence[Link], addresses: Addresses) -> list[Link]:
    return [link for link in links if not addresses.is_linked(link.target)]


def _spans(source: str, links: Sequence[Link], is_markdown: bool) -> dict[str, list[Span]]:
    """Where each anchor stands in the source."""
    if not links:
        return {}
    prose = Prose(source, is_markdown)
    return {link.anchor: [*islice(prose.find(link.anchor), _MAX_PLACES)] for link in links}


def _starts(spans: dict[str, list[Span]]) -> list[int]:
    return sorted({start for found in spans.values() for start, _ in found})


def _choose(
    links: Sequence[Link], spans: dict[str, list[Span]], reading: probes.Reading
) -> dict[Span, File]:
    """Each link's stored place, or else the next that is free and holds the anchor as a word."""
    chosen: dict[Span, File] = {}
    for is_stored in True, False:
        for link in links:
            for start, end in () if link.target in chosen.values() else spans[link.anchor]:
                at = reading.offsets.get(start, -1)
                fits = at == link.start or (
                    not is_stored and at > link.start and _is_word(reading.body, at, link.anchor)
                )
                if fits and not any(start < last and first < end for first, last in chosen):
                    chosen[start, end] = link.target
                    break
    return chosen


def _is_word(body: str, at: int, anchor: str) -> bool:
    return not (
        _JOINED_BEFORE.search(body, max(at - 2, 0), at)
        or _JOINED_AFTER.match(body, at + len(anchor))
    )


def _spoiler(source: str, spans: Sequence[Span], rendered: str) -> Span | None:
    """The first link that would change more than itself, as after "!" or beside an emphasis."""

    def spoils(count: int) -> bool:
        around = markup.link(_STAND_IN, is_markdown=True)
        insertions = [one for span in spans[:count] for one in zip(span, around, strict=True)]
        linked = probes.render(probes.inserted(source, insertions))[0]
        return _RENDERED_LINK.subn(r"\1", linked) != (rendered, count)

    if not (spans and spoils(len(spans))):
        return None
    return spans[bisect_left(range(1, len(spans)), True, key=spoils)]
