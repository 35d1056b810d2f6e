"""Linking an archive in place from Python."""

from collections.abc import Sequence
from pathlib import Path

from indexer.arguments import Location, text, texts
from indexer.errors import UsageError
from indexer.session import Session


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
        if "" in (archive, out, data):
            raise UsageError("the name of a folder or file is empty")
        if heading is not None and not (related and text(heading).strip()):
            raise UsageError("--heading takes some words, and goes with --related")
        if data is not None and Path(data).suffix.lower() != ".json":
            raise UsageError(f"{data}: --data takes the name of a .json file")
        if threads is not None and threads < 1:
            raise UsageError("threads must be 1 or more")
        self._require_index()
        self._require_collection(collection)

        from indexer.publishing.splicing import copy

        path = None if data is None else Path(data)
        choices = copy.Choices(
            collection,
            related,
            heading,
            path,
            texts(exclude),
            follow_links,
            threads,
            ignore_navigation,
        )
        with self._snapshot() as connection:
            return copy.write(connection, Path(archive), Path(out), choices)
