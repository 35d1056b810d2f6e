"""The Python interface: one method for each command."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, Unpack, overload

from indexer import arguments
from indexer.arguments import Key, Location, RunArguments, SourceArguments, text
from indexer.errors import UsageError
from indexer.interface.filters import Filters
from indexer.interface.graphs import Graphs
from indexer.interface.lexicons import Lexicons
from indexer.interface.links import Links
from indexer.interface.methods import Methods
from indexer.interface.related import Related
from indexer.interface.site import Site
from indexer.interface.splicing import Splicing
from indexer.interface.topics import Topics
from indexer.languages import LANGUAGES, why_unsupported
from indexer.request import DETECT, Progress, Removal, Request, Summary
from indexer.session import Row
from indexer.settings import STAGES, Settings
from indexer.store import runs, versions
lazy from indexer import transaction


class Index(Related, Filters, Topics, Methods, Links, Site, Lexicons, Graphs, Splicing):
    """An index in a database, given as a `postgresql://` URL or the folder of a private server.

    The default is `INDEXER_DB`, or else the folder `.indexer`. Failures raise `IndexerError`.
    """

    @overload
    def run(self, *sources: Location, dry_run: Literal[True], **options: Any) -> list[Row]: ...
    @overload
    def run(self, *sources: Location, dry_run: Literal[False] = ..., **options: Any) -> Summary: ...

    def run(  # type: ignore[misc]
        self,
        *sources: Location,
        collection: str | None = None,
        language: str | None = None,
        append: bool | None = None,
        allow_removal: bool = False,
        rebuild: bool = False,
        until: str = STAGES[-1],
        dry_run: bool = False,
        preset: str | None = None,
        stop_terms: Iterable[str] = (),
        unstop_terms: Iterable[str] = (),
        threads: int | None = None,
        scheduler: str | None = None,
        shard_size: int = Request.shard_size,
        progress: Progress | None = None,
        **given: Unpack[RunArguments],
    ) -> Summary | list[Row]:
        """Sync the sources, or with none all collections, and bring every stage up to date.

        A dry run returns the collection, key and action of each document that would change.
        """
        if until not in STAGES:
            raise UsageError(f"unknown stage {until!r}; choose from {', '.join(STAGES)}")
        if scheduler is not None and not re.fullmatch(r"(tcp|tls)://[^/@\s]+:\d+", scheduler):
            raise UsageError("--scheduler takes an address such as tcp://HOST:8786")
        if collection == "" or (given.get("query") and not collection):
            raise UsageError("name the collection with --collection NAME")
        settings: Row = {n: v for n, v in given.items() if n not in SourceArguments.__annotations__}
        request = replace(
            self._reading(sources, given),
            collection=collection and text(collection),
            language=language if language in (None, DETECT) else arguments.language(str(language)),
            append=append,
            allow_removal=allow_removal,
            rebuild=rebuild,
            until=until,
            preset=preset,
            settings=settings,
            stop_terms=arguments.texts(stop_terms),
            unstop_terms=arguments.texts(unstop_terms),
            threads=None if threads is None else arguments.count("threads", threads),
            scheduler=scheduler,
            shard_size=arguments.count("shard_size", shard_size),
        )
        request.applied_to(Settings())  # Raises for a bad setting.
        if not sources and not given.get("query"):
            self._require_index(or_older=True)
        if request.language not in (None, DETECT, *LANGUAGES) and not self._database.exists():
            raise UsageError(why_unsupported(str(request.language)))

        if dry_run:
            return transaction.dry_run(self._database, request)
        return transaction.run(self._database, request, progress)

    def remove(
        self,
        *keys: Key,
        collection: str | None = None,
        everything: bool = False,
        progress: Progress | None = None,
    ) -> Summary:
        """Remove documents by key or, with `everything`, a whole collection. This is a run."""
        if bool(keys) == everything or (everything and not collection):
            raise UsageError("name the keys to remove, or a collection together with --everything")
        self._require_index(or_older=True)

        removal = Removal(tuple(arguments.strings(keys)), collection and text(collection))
        request = Request(self._database.location, removal=removal)
        return transaction.run(self._database, request, progress)

    def collections(self) -> list[Row]:
        """The collections, with their sources, options and sizes."""
        return self._call("SELECT * FROM indexer.collections ORDER BY name")

    def documents(self, collection: str | None = None) -> list[Row]:
        """The documents, without their texts."""
        self._require_collection(collection)
        return self.sql(
            """SELECT collection, key, title, language, published, id FROM indexer.documents
               WHERE collection = coalesce(%s, collection) ORDER BY collection, key""",
            [collection],
        )

    def problems(self, collection: str | None = None) -> list[Row]:
        """What could not be read or analysed, and since when."""
        self._require_collection(collection)
        return self.sql(
            """SELECT * FROM indexer.problems
               WHERE collection = coalesce(%s, collection) ORDER BY collection, key""",
            [collection],
        )

    def db_url(self) -> str:
        """A URL that psql accepts, without any password. A private server is started."""
        return self._database.server.start() if self._database.server else self.name

    def db_start(self) -> None:
        """Start the private server, creating it if need be."""
        self._database.private_server().start()

    def db_stop(self) -> bool:
        """Stop the private server. False if it was not running."""
        self.close()
        return self._database.private_server().stop()

    def db_upgrade(self) -> bool:
        """Create the schemas or migrate them to this release. False if they were up to date."""
        with runs.exclusive(self._database) as connection:
            return versions.upgrade(self._database, connection)
