"""Linking an archive in place from Python."""

from collections.abc import Sequence

from indexer.arguments import Location, count, path, text, texts
from indexer.errors import UsageError
from indexer.session import Session
lazy from indexer.publishing.splicing import copy


class Splicing(Session):
    def link(
        self,
        archive: Location,
        out: Location,
        *,
        related: bool = False,
        heading: str | None = None,
        ignore_navigation: bool = False,
        data: Location | None = None,
        collection: str | None = None,
        exclude: Sequence[str] = (),
        follow_links: bool = False,
        threads: int | None = None,
    ) -> dict[str, int]:
        """Copy the folder `archive` to `out`, with links spliced into its HTML and Markdown.

        `related` adds a list of related pages to each, and `data` names a JSON file for all lists.
        Returns the counts of pages, links and files.
        """
        folders, lists = (path(archive), path(out)), None if data is None else path(data)
        if heading is not None and not (related and text(heading).strip()):
            raise UsageError("--heading takes some words, and goes with --related")
        if lists and lists.suffix.lower() != ".json":
            raise UsageError(f"{data}: --data takes the name of a .json file")
        self._require_collection(collection)

        choices = copy.Choices(
            collection,
            related,
            heading,
            lists,
            texts(exclude),
            follow_links,
            None if threads is None else count("threads", threads),
            ignore_navigation,
        )
        with self._snapshot() as connection:
            return copy.write(connection, *folders, choices)
