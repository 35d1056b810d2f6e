"""What users have blocked, in the terms of this run's archive and lexicons."""

from collections.abc import Sequence

import numpy as np

from indexer.hypertext.anchors import Phrases, term_sums
from indexer.hypertext.names import Name
from indexer.ragged import Array
from indexer.settings import Block
from indexer.stages.archive import Archive
from indexer.store.writer import Writer
from indexer.text.vocabulary import resolve
from indexer.text.words import split

_LEADERS = """
    SELECT coalesce(leader_id, d.id) FROM unnest(%s::text[], %s::text[]) AS block (key, collection)
    JOIN collections c ON c.name = block.collection COLLATE "C"
    JOIN documents d ON d.collection_id = c.id AND d.key = block.key COLLATE "C"
    LEFT JOIN copies ON document_id = d.id
"""


def targets(writer: Writer, archive: Archive, blocks: Sequence[Block]) -> Array:
    """Per row: whether that document, or a copy of it, is blocked."""
    keys = [(block.value, block.collection) for block in blocks if block.kind == "target"]
    leaders = writer.fetch(_LEADERS, *map(list, zip(*keys, strict=True))) if keys else []
    return np.isin(archive.ids, leaders)


def anchors(archive: Archive, blocks: Sequence[Block], language: str) -> Phrases:
    phrases = [block.value for block in blocks if block.kind == "anchor"]
    if not phrases:
        return Phrases(np.empty(0, np.int64), [])
    words = split([phrase.encode() for phrase in phrases])
    vocabulary = resolve([words], archive.lexicon_of(language))
    sums = term_sums(words.offsets, vocabulary.word_hashes[0][vocabulary.running_text(0)])
    return Phrases(sums, [Name.of(phrase).symbols for phrase in phrases])
