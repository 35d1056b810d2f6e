"""Give each document its language: its own, the collection's, or the detected one."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from indexer.languages import LANGUAGES
from indexer.sources.records import Record
from indexer.stages.collections import Collection
from indexer.text.detection import spaceless_language, weigh_evidence

_FALLBACK = "en"

log = logging.getLogger("indexer")


class LanguageAssigner:
    """Doubtful texts get the collection's main language, which the first pass has to find."""

    def __init__(self, collection: Collection) -> None:
        self.main = collection.main_language
        self._collection = collection
        self._votes: Counter[str | None] = Counter()

    def assign(self, batches: Iterable[list[Record]]) -> Iterator[list[Record]]:
        """On the first pass the doubtful records come last, when the main language is known."""
        doubtful = []
        for batch in batches:
            sure, waiting = self._assign(batch)
            doubtful.append(waiting)
            yield sure
        if self.main is None and self._votes:
            self.main = self._elect()
            yield from (self._assign(waiting)[0] for waiting in doubtful if waiting)

    def _assign(self, records: list[Record]) -> tuple[list[Record], list[Record]]:
        documents = [record.document for record in records if record.document]
        default = self._collection.language
        languages = [
            spaceless_language(one.title, one.body) or one.language or default for one in documents
        ]
        self._votes.update(one.language for one in documents if one.language in LANGUAGES)
        if unnamed := [position for position, language in enumerate(languages) if not language]:
            evidence = weigh_evidence([(documents[at].title, documents[at].body) for at in unnamed])
            self._votes.update(evidence.likeliest())
            for position, language in zip(unnamed, evidence.languages(self.main), strict=True):
                languages[position] = language
        sure, waiting = [], []
        for record, document, language in zip(records, documents, languages, strict=True):
            if language:
                sure.append(replace(record, document=replace(document, language=language)))
            else:
                waiting.append(record)
        return sure, waiting

    def _elect(self) -> str:
        known = {language: count for language, count in self._votes.items() if language}
        main = max(sorted(known), key=known.__getitem__, default=_FALLBACK)
        if 2 * self._votes[None] > self._votes.total():
            log.warning(
                "cannot tell the language of most documents in %s, so they are taken for %r; "
                "if that is wrong, pass --language",
                self._collection.name,
                main,
            )
        return main
