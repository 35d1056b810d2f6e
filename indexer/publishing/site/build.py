"""The whole site, from one snapshot of the index."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import psycopg

from indexer.errors import DatabaseError
from indexer.hypertext.output import Output
from indexer.hypertext.site import listings, search
from indexer.hypertext.site.catalogue import File
from indexer.hypertext.site.documents import DocumentPages, Shard
from indexer.hypertext.site.statistics import StatisticsPage
from indexer.hypertext.site.theme import Theme
from indexer.hypertext.site.usage import usage_of
from indexer.hypertext.site.wording import LANGUAGES
from indexer.publishing.graph import Shown, load_graph
from indexer.publishing.site.originals import Originals, refuse_sources
from indexer.publishing.site.reading import Catalogue, ShardReader, load_catalogue, load_terms
from indexer.publishing.site.selection import Selection
from indexer.publishing.site.topics import load_topics
from indexer.publishing.statistics import load_statistics
from indexer.request import Progress
from indexer.store import lexicons
from indexer.store.database import Connection, Database
from indexer.store.writer import Writer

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


def build(database: Database, order: Order) -> dict[str, Any]:
    with _snapshot(database) as (connection, reader), ExitStack() as stack:
        refuse_sources(reader, order.out)
        published = order.selection.ids(connection)
        output = stack.enter_context(Output(order.out, "site"))
        copies = output.notes.get("originals", True) if order.originals is None else order.originals
        output.note(limits=order.selection.guard(output, order.widen), originals=copies)

        def write(files: Iterable[File]) -> None:
            for file in files:
                output.write(*file)

        shown = Shown.load(connection, published)
        catalogue = load_catalogue(connection, shown)
        entries, theme = catalogue.entries, _theme(order, catalogue)
        if not entries:
            log.warning("no document is published, so the site is empty")
        topics, narrowest = load_topics(connection, shown, entries, theme.say.topic)
        statistics = StatisticsPage(load_statistics(connection, published))
        graph, terms = load_graph(connection, published), load_terms(connection, shown)
        pages = DocumentPages(theme, entries, narrowest, graph, terms)
        originals = Originals(reader, output, catalogue.collections if copies else set())
        index = search.SearchIndex(stack.enter_context(tempfile.TemporaryFile()))
        shards, lexicon, done = (
            ShardReader(connection, shown),
            cache(partial(lexicons.load, reader)),
            0,
        )
        for ids in catalogue.shards:
            documents, links = shards.read(ids)
            texts = [(one.title, "\n".join(one.aliases), one.body) for one in documents]
            usage = usage_of(texts, lexicon(documents[0].language))
            write(pages.of(Shard(documents, links, originals.copy(documents, entries)), usage))
            statistics.meet(usage)
            index.add(search.parts_of(usage, np.array(ids)))
            order.progress("pages", done := done + len(ids), len(entries))
        originals.report()
        order.progress("lists", 0, None)
        write(index.files(entries))
        write(listings.pages(theme, entries.values(), topics))
        write([statistics.file(theme), *theme.assets()])
        changes = output.finish()
    address = (order.out.resolve() / "index.html").as_uri()
    return {"address": address, "documents": len(entries), **changes._asdict()}


def _theme(order: Order, catalogue: Catalogue) -> Theme:
    language = order.language or max(LANGUAGES, key=catalogue.languages.__getitem__)
    name, *others = catalogue.collections or [""]
    title = order.title or ("" if others else name[:1].upper() + name[1:])
    return Theme(order.templates, language, title)


@contextmanager
def _snapshot(database: Database) -> Iterator[tuple[Connection, Writer]]:
    """A connection that cannot write, and the same as the stages' readers take it."""
    with database.reporting(), closing(database.connect()) as connection, ExitStack() as stack:
        connection.execute(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET jit = off; "
            "SET search_path = indexer_private, indexer, public; "
            "SET idle_in_transaction_session_timeout = 0"
        )
        [(may,)] = connection.execute("SELECT has_schema_privilege('indexer_private', 'USAGE')")
        if not may:
            raise DatabaseError(
                f"{database.name}: the site needs the private tables; "
                "connect as the role that runs `indexer run`"
            )
        try:
            yield connection, stack.push(Writer(connection))
        except psycopg.errors.ReadOnlySqlTransaction:  # A lexicon was about to be loaded.
            raise DatabaseError(
                f"{database.name} is not up to date; first do: indexer run"
            ) from None
