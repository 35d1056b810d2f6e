"""The documents that a method is given, wherever they are kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from indexer.clustering.labels import Excerpt
from indexer.errors import UsageError
from indexer.methods.options import Options
from indexer.ragged import Array, joined
from indexer.settings import Settings
from indexer.similarity.vectors import Part, Vectors, assemble
from indexer.sources.records import Document
from indexer.stages.analysis import stop_term_ids
from indexer.text.lexicon import Lexicon
from indexer.text.prose import Batch, Prose, Wording, read_prose

# For the methods that hold every word in memory.
MAX_TEXT_BYTES = 250_000_000
MAX_WORDS = 40_000_000
_BATCH_BYTES = 4_000_000


class Documents(ABC):
    """Rows count from 0, and ties go to the lower."""

    sizes: Array  # Of each text, in bytes.
    settings: Settings

    def __len__(self) -> int:
        return len(self.sizes)

    @abstractmethod
    def read(self, rows: Array) -> Sequence[Document]: ...

    @abstractmethod
    def excerpts(self, rows: list[int]) -> Sequence[Excerpt]: ...

    @abstractmethod
    def lexicon(self, language: str) -> Lexicon: ...

    @abstractmethod
    def parts(self) -> list[Part]:
        """Of the vectors. Their ids are rows."""

    def vectors(self) -> tuple[Vectors, int]:
        """With the number of terms."""
        parts = self.parts()
        vectors, term_ids = assemble(parts, np.argsort(joined([p.ids for p in parts], np.int64)))
        return vectors, len(term_ids)

    def boilerplate(self) -> Sequence[str]:
        """Passages, with # for each number."""
        return ()

    def prose(self, options: Options) -> Prose:
        stop_terms = partial(stop_term_ids, self.settings.stop_terms)
        wording = Wording(options.stop_words, options.stemmer, stop_terms)
        ignored = () if options.preset == "thesis" else self.boilerplate()
        return read_prose(list(self.batches()), self.lexicon, wording, ignored)

    def batches(self) -> Iterator[Batch]:
        refuse_beyond(int(self.sizes.sum()), MAX_TEXT_BYTES, "bytes")
        words = 0
        borders = np.flatnonzero(np.diff(np.cumsum(self.sizes) // _BATCH_BYTES)) + 1
        for rows in np.split(np.arange(len(self)), borders):
            documents = self.read(rows)
            for language in sorted({str(one.language) for one in documents}):
                own = [at for at, one in enumerate(documents) if one.language == language]
                batch = Batch.of(rows[own], language, list(_texts(documents[at] for at in own)))
                refuse_beyond(words := words + len(batch.gaps), MAX_WORDS, "words")
                yield batch


def refuse_beyond(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise UsageError(
            f"the texts have more than {limit:,} {unit}, the limit for clustering by their words; "
            "choose fewer documents, or use topics or majorclust on an index"
        )


def _texts(documents: Iterable[Document]) -> Iterator[bytes]:
    for document in documents:
        yield from (document.title.encode(), document.body)
