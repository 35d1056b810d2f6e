"""The whole of `indexer link`."""

import logging
import os
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from indexer.errors import SourceError, UsageError
from indexer.hypertext.output import Output, first_of
from indexer.publishing.splicing import data, files, stored
from indexer.publishing.splicing.markup import HEADINGS
from indexer.publishing.splicing.page import CHANGED, Page, Spliced, kind_of, splice
from indexer.sources.formats import Outcome
from indexer.sources.options import Options
from indexer.sources.pool import Pool
from indexer.store.database import Connection

_AHEAD_PAGES, _AHEAD_BYTES = 200, 100_000_000
_COUNTS = ("links", "already_linked", "no_place", "related", "skipped")
_ASSUMED = "its <base> lies outside the archive; links hold once the copy takes the archive's place"
_IN_NAVIGATION = (
    "links left out because their page's navigation has the target: %s; "
    "to set them, pass --ignore-navigation"
)

log = logging.getLogger("indexer")


@dataclass(frozen=True)
class Choices:
    collection: str | None
    related: bool
    heading: str | None
    data: Path | None
    exclude: Sequence[str]
    follow_links: bool
    threads: int | None
    ignore_navigation: bool


def write(connection: Connection, archive: Path, out: Path, choices: Choices) -> dict[str, int]:
    """Call it in a repeatable-read snapshot. Returns counts of pages, links and files."""
    archive, out = Path(os.path.realpath(archive)), Path(os.path.realpath(out))
    if not archive.is_dir():
        raise SourceError(f"{archive}: {'not a folder' if archive.exists() else 'no such folder'}")
    if archive.is_relative_to(out):
        raise UsageError(f"{out}: is or holds the archive, which is never changed; choose another")
    if out.is_relative_to(archive) and files.holds_users_files(out):
        raise UsageError(f"{out}: is a part of the archive; choose a new folder")
    paths, notices = files.listing(archive, out, choices.exclude, choices.follow_links)
    documents, home = stored.locate(connection, archive, paths, choices.collection)
    to_copy, counts = dict.fromkeys(paths), Counter[str]()
    notices = defaultdict(list, {f"not copied: {cause}": some for cause, some in notices.items()})

    with Output(out, "link") as output:
        if choices.data:
            path = Path(os.path.realpath(choices.data))
            content = data.encoded(stored.with_links(connection, documents))
            if not path.is_relative_to(out) or path == out:
                data.save(path, content)
            if inside := next(filter(path.parent.is_relative_to, (out, archive)), None):
                output.write(name := str(path.relative_to(inside)), content)
                to_copy.pop(name, None)
        pages = _pages(stored.with_links(connection, documents), home, choices)
        for page, result in _spliced(archive, pages, choices.threads):
            if result.problem:
                notices[f"copied without links: {result.problem}"].append(page.file.path)
                counts["skipped"] += 1
                continue
            output.write(page.file.path, result.data)
            del to_copy[page.file.path]
            if result.base_is_assumed:
                notices[_ASSUMED].append(page.file.path)
            counts.update(
                links=result.links, already_linked=result.already_linked, related=result.related
            )
            counts["in_navigation"] += result.in_navigation
            counts["no_place"] += len(page.links) - result.links - result.already_linked
        for name in to_copy:
            try:
                output.copy(name, archive / name)
            except OSError as error:
                raise files.unreadable(archive / name, error) from None
        for notice, names in notices.items():
            level = logging.INFO if notice.endswith(files.HIDDEN) else logging.WARNING
            log.log(level, "%s: %s", first_of(sorted(names)), notice)
        if counts["in_navigation"] > counts["links"]:
            log.warning(_IN_NAVIGATION, f"{counts['in_navigation']:,}")
        changes = output.finish()
    total = len({file.path for file in documents.values() if kind_of(file.path)})
    if not total:
        log.warning("%s: no HTML or Markdown to link; for other files use: indexer site", archive)
    return {"pages": total, **{name: counts[name] for name in _COUNTS}, **changes._asdict()}


def _pages(documents: Iterable[stored.Linked], home: str, choices: Choices) -> Iterator[Page]:
    """Those that may get something."""
    for file, language, digest, links, related in documents:
        page = Page(file, digest, links, home=home, ignore_navigation=choices.ignore_navigation)
        if kind_of(file.path) and choices.related:
            heading = choices.heading or HEADINGS.get(language, HEADINGS["en"])
            yield page._replace(related=[target for target, _ in related], heading=heading)
        elif kind_of(file.path) and links:
            yield page


def _spliced(
    archive: Path, pages: Iterable[Page], threads: int | None
) -> Iterator[tuple[Page, Spliced]]:
    queue: deque[tuple[Page, int, Spliced | Outcome | Future[Spliced | Outcome]]] = deque()
    ahead = 0

    def finished() -> tuple[Page, Spliced]:
        nonlocal ahead
        page, size, result = queue.popleft()
        ahead -= size
        result = result.result() if isinstance(result, Future) else result
        if isinstance(result, Outcome):  # The parser crashed or hung.
            result = Spliced(problem=result.problem)
        return page, result

    with closing(Pool(Options(processes=threads))) as pool:
        for page in pages:
            path, kind = archive / page.file.path, kind_of(page.file.path)
            assert kind
            try:
                if path.stat().st_size > kind.max_bytes:
                    yield page, Spliced(problem=CHANGED)
                    continue
                content = path.read_bytes()
            except OSError as error:
                raise files.unreadable(path, error) from None
            size = len(content)
            queue.append((page, size, pool.run(kind, size, partial(splice, page, content))))
            ahead += size
            while len(queue) > _AHEAD_PAGES or ahead > _AHEAD_BYTES:
                yield finished()
        while queue:
            yield finished()
