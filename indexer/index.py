"""The Python interface: one method for each command."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from indexer import arguments
from indexer.arguments import Location, RunArguments, SourceArguments, text
from indexer.errors import UsageError
from indexer.interface.filters import Filters
from indexer.interface.graphs import Graphs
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


class Index(Related, Filters, Topics, Methods, Links, Site, Graphs, Splicing):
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
        if shard_size < 1 or (threads is not None and threads < 1):
            raise UsageError("threads and shard_size must be 1 or more")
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
            threads=threads,
            scheduler=scheduler,
            shard_size=shard_size,
        )
        request.applied_to(Settings())  # Raises for a bad setting.
        if not sources and not given.get("query"):
            self._require_index(or_older=True)
        if request.language not in (None, DETECT, *LANGUAGES) and not self._database.exists():
            raise UsageError(why_unsupported(str(request.language)))

        from indexer import transaction  # Brings in Numba, which queries do without.

        if dry_run:
            return transaction.dry_run(self._database, request)
        return transaction.run(self._database, request, progress)

    def remove(
        self,
        *keys: str | int,
        collection: str | None = None,
        everything: bool = False,
        progress: Progress | None = None,
    ) -> Summary:
        """Remove documents by key or, with `everything`, a whole collection. This is a run."""
        if bool(keys) == everything or (everything and not collection):
            raise UsageError("name the keys to remove, or a collection together with --everything")
        self._require_index(or_older=True)

        from indexer import transaction

        removal = Removal(tuple(text(str(key)) for key in keys), collection and text(collection))
        request = Request(self._database.location, removal=removal)
        return transaction.run(self._database, request, progress)

    def collections(self) -> list[Row]:
        """The collections, with their sources, options and sizes."""
        self._require_index()
        return self.sql("SELECT * FROM indexer.collections ORDER BY name")

    def documents(self, collection: str | None = None) -> list[Row]:
        """The documents, without their texts."""
        self._require_index()
        self._require_collection(collection)
        return self.sql(
            """SELECT collection, key, title, language, published, id FROM indexer.documents
               WHERE collection = coalesce(%s, collection) ORDER BY collection, key""",
            [collection],
        )

    def problems(self, collection: str | None = None) -> list[Row]:
        """What could not be read or analysed, and since when."""
        self._require_index()
        self._require_collection(collection)
        return self.sql(
            """SELECT * FROM indexer.problems
               WHERE collection = coalesce(%s, collection) ORDER BY collection, key""",
            [collection],
        )

    def lexicon_list(self) -> list[Row]:
        """Each language with the source of its lexicon, its stemmer, and the forms loaded."""
        from indexer import lexicons

        return lexicons.overview(self._loaded_lexicons())

    def lexicon_lookup(self, word: str, language: str | None = None) -> list[Row]:
        """A word's term, frequency and other forms, in one language or in all loaded ones."""
        from indexer import lexicons

        loaded = [row["language"] for row in self._loaded_lexicons()]
        if not (chosen := [arguments.language(language)] if language else loaded):
            raise UsageError("no lexicon is loaded yet; name one with --language")
        found = (lexicons.look_up(self.sql, text(word), code, code in loaded) for code in chosen)
        return list(chain.from_iterable(found))

    def lexicon_import(
        self, path: Location, language: str, base_forms: Location | None = None
    ) -> Row:
        """Replace a language's lexicon by a word list. The next run analyses the texts again."""
        from indexer import lexicons

        code, table = arguments.language(language), Path(base_forms) if base_forms else None
        return lexicons.import_list(self._database, code, Path(text(os.fspath(path))), table)

    def lexicon_build(
        self,
        *sources: Location,
        language: str,
        base_forms: Location | None = None,
        **given: Unpack[SourceArguments],
    ) -> Row:
        """Replace a language's lexicon by the word counts of any sources, which are not indexed."""
        from indexer import lexicons

        if not sources and not given.get("query"):
            raise UsageError("name the sources to count, or a --query")
        for unknown in given.keys() - SourceArguments.__annotations__.keys():
            raise UsageError(f"unknown option {unknown!r}")
        code, table = arguments.language(language), Path(base_forms) if base_forms else None
        return lexicons.build(self._database, code, self._reading(sources, given), table)

    def lexicon_reset(self, language: str) -> None:
        """Go back to the built-in lexicon."""
        from indexer import lexicons

        self._require_index(or_older=True)
        lexicons.reset(self._database, arguments.language(language))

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

    def _reading(self, sources: Sequence[Location], given: Mapping[str, Any]) -> Request:
        from indexer.sources import check
        from indexer.sources.options import Options

        options = arguments.source_options(given)
        paths = arguments.sources(sources, options)
        # Before a private server is made for nothing. Otherwise the run checks, and logs a failure.
        for path in () if self._database.exists() else paths:
            check(path, Options(**options))
        source_db = given.get("source_db")
        if options.get("query") and not source_db and not self._database.exists():
            raise UsageError(f"{self.name} has no tables to query; name their --source-db URL")
        return Request(self._database.location, source_db, paths, options)

    def _loaded_lexicons(self) -> list[Row]:
        try:
            self._require_index()
        except UsageError:
            return []
        return self.sql("SELECT * FROM indexer.lexicons ORDER BY language")
