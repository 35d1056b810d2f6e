"""Filters and feedback from Python. The rules are in `store/sql/filters.sql` and `feedback.sql`."""

from collections.abc import Iterable

from indexer import arguments
from indexer.arguments import MAX_INTEGER, Key, Name, text
from indexer.errors import UsageError
from indexer.session import Row, Session


class Filters(Session):
    def filter_add(
        self,
        name: str,
        *keys: Key,
        texts: str | Iterable[str] = (),
        min_score: float | None = None,
        collection: str | None = None,
        language: str | None = None,
    ) -> None:
        """Make a filter of example documents and texts, or add them to one that exists."""
        self._call(
            "CALL indexer.filter_add(%s, %s::text[], %s::text[], %s::float8, %s, %s)",
            [
                text(name),
                self._known(keys, collection),
                arguments.strings(texts),
                min_score,
                collection,
                language and arguments.language(language),
            ],
        )

    def filter_list(self) -> list[Row]:
        """The filters, with their thresholds and numbers of examples and verdicts."""
        return self._call("SELECT * FROM indexer.filters ORDER BY name")

    def filter_show(self, name: str) -> list[Row]:
        """A filter's examples and verdicts."""
        self._require_filter(name)
        return self._call(
            """SELECT role, collection, key, title, text FROM indexer.filter_examples
               WHERE filter = %s ORDER BY role <> 'example', role, collection, key, text""",
            [name],
        )

    def filter_preview(self, name: str, k: int = 10) -> list[Row]:
        """The archive's best documents for a filter, and whether each would match."""
        query = "SELECT * FROM indexer.filter_preview(%s, %s::integer)"
        return self._call(query, [text(name), arguments.count("k", k)])

    def filter_matches(self, name: str | None = None, since: int | None = None) -> list[Row]:
        """The matches of the latest finished run, or of all from `since` on, less rejected ones."""
        if name is not None:
            self._require_filter(name)
        return self._call(
            """SELECT * FROM indexer.filter_matches
               WHERE filter = coalesce(%s, filter) AND accepted IS NOT FALSE AND run_id >= coalesce(
                   %s::integer, (SELECT max(id) FROM indexer.runs WHERE status = 'finished'))
               ORDER BY filter, run_id DESC, score DESC, key, collection""",
            [name, since and max(min(since, MAX_INTEGER), 0)],
        )

    def filter_accept(self, name: str, *keys: Key, collection: str | None = None) -> None:
        """Move a filter towards these documents."""
        self._judge_matches(name, keys, True, collection)

    def filter_reject(self, name: str, *keys: Key, collection: str | None = None) -> None:
        """Move a filter away from these documents."""
        self._judge_matches(name, keys, False, collection)

    def filter_forget(
        self, name: str, *keys: Key, texts: str | Iterable[str] = (), collection: str | None = None
    ) -> None:
        """Take examples and verdicts out of a filter."""
        contents = arguments.texts(texts)
        self._require_index()
        with self._connect().transaction():
            for content in contents:
                self._call("CALL indexer.filter_remove_text(%s, %s)", [text(name), content])
            if keys or not contents:
                self._judge_matches(name, keys, None, collection)

    def filter_remove(self, name: str) -> None:
        """Remove a filter with its examples, verdicts and matches."""
        self._call("CALL indexer.filter_remove(%s)", [text(name)])

    def pair_accept(
        self, key: Key, other_key: Key, collection: Name = None, other_collection: Name = None
    ) -> None:
        """Record that two documents are related. This replaces a rejection."""
        self._judge_pair(key, other_key, True, collection, other_collection)

    def pair_reject(
        self, key: Key, other_key: Key, collection: Name = None, other_collection: Name = None
    ) -> None:
        """Keep two documents, and their copies, out of each other's neighbours and links."""
        self._judge_pair(key, other_key, False, collection, other_collection)

    def pair_forget(
        self, key: Key, other_key: Key, collection: Name = None, other_collection: Name = None
    ) -> None:
        """Take back the verdict on a pair."""
        self._judge_pair(key, other_key, None, collection, other_collection)

    def pair_list(self) -> list[Row]:
        """The pairs that have a verdict, latest first."""
        return self._call(
            """SELECT key, other_key, accepted, given FROM indexer.pair_feedback
               WHERE (key, document_id) < (other_key, other_id)
               ORDER BY given DESC, key, other_key"""
        )

    def _judge_matches(
        self, name: str, keys: tuple[Key, ...], accepted: bool | None, collection: str | None
    ) -> None:
        self._require_filter(name)
        if not keys:
            raise UsageError("name at least one document by its key")
        known = self._known(keys, collection)
        with self._connect().transaction():
            for key in known:
                query = "CALL indexer.judge_match(%s, %s::text, %s::boolean, %s)"
                self._call(query, [name, key, accepted, collection])

    def _judge_pair(
        self, key: Key, other: Key, accepted: bool | None, own: Name, others: Name
    ) -> None:
        keys = self._known([key], own) + self._known([other], others or own)
        query = "CALL indexer.judge_pair(%s::text, %s::text, %s::boolean, %s, %s)"
        self._call(query, [*keys, accepted, own, others])

    def _known(self, keys: Iterable[Key], collection: str | None) -> list[str]:
        """The keys as text. An unknown one is refused here, with suggestions."""
        self._require_collection(collection)
        known = arguments.strings(keys)
        for key in known:
            self._require_document(key, collection)
        return known

    def _require_filter(self, name: str) -> None:
        """Asking for no documents fails just where the filter is unknown."""
        self._call("SELECT count(*) FROM indexer.filter_preview(%s, 0)", [text(name)])
