"""Publishing the site from Python."""

from collections.abc import Sequence

from indexer.arguments import Location, path, strings, text
from indexer.errors import UsageError
from indexer.request import Progress
from indexer.session import Row, Session
lazy from indexer.hypertext.site.wording import LANGUAGES
lazy from indexer.publishing.site.build import Order, build
lazy from indexer.publishing.site.selection import Selection


class Site(Session):
    def site(
        self,
        out: Location,
        *,
        where: str | Sequence[str] | None = None,
        collection: str | Sequence[str] | None = None,
        filter: str | None = None,
        widen: bool = False,
        title: str | None = None,
        language: str | None = None,
        templates: Location | None = None,
        originals: bool | None = None,
        progress: Progress | None = None,
    ) -> Row:
        """Write or update a static site, and return its address and the numbers of files.

        A document is published if it meets each SQL condition in `where`, is in one of the
        collections and matches the saved filter. See docs/site.md.
        """
        conditions, collections = _limits("--where", where), _limits("--collection", collection)
        folder, own = path(out), None if templates is None else path(templates)
        if own and not own.is_dir():
            raise UsageError(f"{templates}: no such folder of templates")
        self._require_index()
        for name in collections:
            self._require_collection(name)

        if language not in (None, *LANGUAGES):
            raise UsageError(f"the site speaks {' or '.join(LANGUAGES)}, not {language!r}")
        order = Order(
            folder,
            Selection(conditions, collections, filter and text(filter)),
            widen,
            title and text(title),
            language,
            own,
            originals,
            progress or (lambda stage, done, total: None),
        )
        with self._snapshot() as connection:
            return build(connection, order)


def _limits(option: str, given: str | Sequence[str] | None) -> tuple[str, ...]:
    """An empty value is refused: an unset variable in a script must not publish everything."""
    values = tuple(strings(given))
    if given is not None and not (values and all(map(str.strip, values))):
        raise UsageError(f"{option} is empty; leave it out to publish without that limit")
    return values
