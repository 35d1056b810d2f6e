"""The whole site, from one snapshot of the index."""

import logging
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import psycopg

from indexer.errors import DatabaseError, UsageError
from indexer.hypertext.output import Output
from indexer.hypertext.site import listings, search
from indexer.hypertext.site.catalogue import File
from indexer.hypertext.site.documents import DocumentPages, Shard
from indexer.hypertext.site.statistics import StatisticsPage
from indexer.hypertext.site.theme import Theme
from indexer.hypertext.site.wording import LANGUAGES
from indexer.publishing.graph import Shown, load_graph
from indexer.publishing.site.forks import Forks
from indexer.publishing.site.originals import Originals, refuse_sources
from indexer.publishing.site.reading import Catalogue, ShardReader, load_catalogue, load_terms
from indexer.publishing.site.selection import Selection
from indexer.publishing.site.topics import load_topics
from indexer.publishing.statistics import load_statistics
from indexer.request import Progress
from indexer.store import lexicons
from indexer.store.database import Connection
from indexer.store.writer import Writer

_FORK_FROM = 1500  # Documents.

log = logging.getLogger("indexer")


@dataclass(frozen=True)
class Order:
    """What `Index.site` was asked for."""

    out: Path
    selection: Selection
    widen: bool
    title: str | None
    language: str | None
    templates: Path | None
    originals: bool | None
    progress: Progress


def build(connection: Connection, order: Order) -> dict[str, Any]:
    """Call it in a read-only, repeatable-read snapshot."""
    if order.templates and order.templates.resolve() == order.out.resolve():
        raise UsageError(f"{order.out}: is the site; give --templates a folder of its own")
    with _private_tables(connection) as reader:
        refuse_sources(reader, order.out)
        published = order.selection.ids(connection)
        with Output(order.out, "site") as output:
            copies = (
                output.notes.get("originals", True) if order.originals is None else order.originals
            )
            output.note(limits=order.selection.guard(output, order.widen), originals=copies)
            shown = Shown.load(connection, published)
            if not len(shown.ids):
                log.warning("no document is published, so the site is empty")
            with closing(_files(connection, reader, order, shown, output, copies)) as files:
                for file in files:
                    output.write(*file)
            changes = output.finish()
    address = (order.out.resolve() / "index.html").as_uri()
    return {"address": address, "documents": len(shown.ids), **changes._asdict()}


def _files(
    connection: Connection, reader: Writer, order: Order, shown: Shown, output: Output, copies: bool
) -> Generator[File]:
    order.progress("reading", 0, None)
    catalogue = load_catalogue(connection, shown)
    entries, theme = catalogue.entries, _theme(order, catalogue)
    topics, narrowest = load_topics(connection, shown, entries, theme.say.topic)
    graph, terms = load_graph(connection, shown), load_terms(connection, shown)
    by_language = {language: lexicons.load(reader, language) for language in catalogue.languages}
    render = DocumentPages(theme, entries, narrowest, graph, terms, by_language).render
    originals = Originals(reader, output, catalogue.collections if copies else set())
    read = map(ShardReader(connection, shown).read, catalogue.shards)
    shards = (Shard(some, links, originals.copy(some, entries)) for some, links in read)

    forks = Forks(render, search.word_files, worthwhile=len(entries) >= _FORK_FROM)
    with forks, tempfile.TemporaryFile() as scratch:
        rendered = forks.map(render, shards)
        statistics = StatisticsPage(load_statistics(connection, shown))
        index, done = search.SearchIndex(scratch), 0
        yield from theme.assets()
        yield from listings.pages(theme, entries.values(), topics)
        for pages, parts, spellings in rendered:
            yield from pages
            index.add(parts)
            statistics.meet(spellings)
            order.progress("pages", done := done + len(pages), len(entries))
        order.progress("search", 0, None)
        words = forks.map(search.word_files, index.groups())
        yield from index.files(entries)
        yield from chain.from_iterable(words)
    yield statistics.file(theme)
    originals.report()


def _theme(order: Order, catalogue: Catalogue) -> Theme:
    language = order.language or max(LANGUAGES, key=catalogue.languages.__getitem__)
    name, *others = catalogue.collections or [""]
    title = order.title or ("" if others else name[:1].upper() + name[1:])
    return Theme(order.templates, language, title)


@contextmanager
def _private_tables(connection: Connection) -> Iterator[Writer]:
    """The connection as the stages' readers take it."""
    connection.execute("SET LOCAL search_path = indexer_private, indexer, public")
    [(may,)] = connection.execute("SELECT has_schema_privilege('indexer_private', 'USAGE')")
    if not may:
        raise DatabaseError(
            "the site needs the private tables; connect as the role that runs `indexer run`"
        )
    try:
        yield Writer(connection, own_thread=False)  # A fork beside a thread may deadlock.
    except psycopg.errors.ReadOnlySqlTransaction:  # A lexicon was about to be loaded.
        raise DatabaseError("the index is not up to date; first do: indexer run") from None
