"""Title mentions, for the `neighbours` stage.

A refresh looks for all titles in all texts. Another night looks for all titles in the new texts,
and for the new titles in those old texts whose vectors hold the title's rarest words.
"""

from dataclasses import dataclass

import numpy as np

from indexer.hashing import find, number
from indexer.ragged import Array, Ragged, owners
from indexer.similarity.mentions import Mentions, find_mentions
from indexer.similarity.postings import SearchIndex
from indexer.similarity.titles import TITLE_TYPES, Titles, index_titles
from indexer.stages.analysis import Text
from indexer.stages.archive import Archive
from indexer.store.binary import Columns
from indexer.store.queries import array_query, list_query
from indexer.store.writer import Writer
from indexer.workers import Workers

# How many old texts a night reads again, or what share, or as many as have this many terms,
# whichever is most. Titles that would take more are the commonest, and wait for the next refresh.
MAX_REREAD = 500
MAX_REREAD_SHARE = 0.01
MAX_REREAD_TERMS = 75_000

_TITLES = array_query("titles", **TITLE_TYPES)
_MENTIONS = list_query("mentions", "target_ids", "strengths")
READS = _TITLES, _MENTIONS


@dataclass(frozen=True)
class Mentioned(Mentions):
    """With what the `links` stage needs to find the mentions in the text."""

    titles: Titles
    renamed: Array  # The ids of the documents that have just lost or gained a title.


def reread_limit(archive: Archive) -> int:
    share = max(MAX_REREAD_SHARE, MAX_REREAD_TERMS / max(len(archive.vectors.terms), 1))
    return max(MAX_REREAD, int(share * len(archive.ids)))


def update(
    writer: Writer, archive: Archive, index: SearchIndex, redo: bool, workers: Workers
) -> Mentioned:
    """All mentions, between rows of the archive."""
    renewed = archive.ids[archive.is_new | redo]
    texts = archive.texts_of(renewed)
    titles = titles_in(texts, renewed)
    if redo:
        writer.replace("titles", titles.columns())
        mentions = mentions_in(texts, titles, renewed, workers)
        sources = renamed = renewed
    else:
        stored_titles, stored = Titles(*writer.before.read(_TITLES)), _stored(writer)
        writer.replace_ids("titles", titles.columns(), archive.changed_ids)
        is_outdated = np.isin(stored_titles.document_id, archive.changed_ids)
        renamed = _renamed(stored_titles.take(is_outdated), titles)
        reread = _holders(archive, index, titles.take(np.isin(titles.document_id, renamed)))
        titles = Titles.join([stored_titles.take(~is_outdated), titles])
        found = mentions_in(
            texts + archive.texts_of(reread), titles, np.append(renewed, reread), workers
        )
        found = found.where(np.isin(found.sources, renewed) | np.isin(found.targets, renamed))
        is_dropped = np.isin(stored.sources, archive.changed_ids) | np.isin(stored.targets, renamed)
        mentions = Mentions.join([stored.where(~is_dropped), found])
        sources = np.union1d(stored.sources[is_dropped], found.sources)

    written = mentions.where(np.isin(mentions.sources, sources)).strongest()
    ids, firsts = np.unique(written.sources, return_index=True)
    offsets = np.append(firsts, len(written.sources))
    columns: Columns = {
        "document_id": ids,
        "target_ids": Ragged(offsets, written.targets),
        "strengths": Ragged(offsets, written.strengths),
    }
    writer.replace_ids("mentions", columns, None if redo else sources)
    writer.index("titles", "mentions")
    rows = archive.rows_of(mentions.sources), archive.rows_of(mentions.targets)
    return Mentioned(*rows, mentions.strengths, titles, renamed)


def titles_in(texts: list[Text], ids: Array) -> Titles:
    """Once each, though a document may have been read twice."""
    titles = Titles.join([text.titles() for text in texts])
    titles = titles.take(np.isin(titles.document_id, ids))
    return titles.take(
        number(titles.hash + titles.document_id + (titles.place.astype(np.int64) << 32))[1]
    )


def mentions_in(texts: list[Text], titles: Titles, sources: Array, workers: Workers) -> Mentions:
    if not len(titles.hash):
        return Mentions.join([])
    index = index_titles(titles)
    parts = workers.executor.map(
        lambda t: find_mentions(index, t.shard.ids, t.words(), t.vocabulary), texts
    )
    found = Mentions.join(list(parts))
    return found.where(np.isin(found.sources, sources))


def _renamed(old: Titles, new: Titles) -> Array:
    """The documents that have lost or gained a title."""
    before, after = (titles.hash + titles.lettering + titles.document_id for titles in (old, new))
    return np.union1d(
        old.document_id[~np.isin(before, after)], new.document_id[~np.isin(after, before)]
    )


def _holders(archive: Archive, index: SearchIndex, titles: Titles) -> Array:
    """The old documents that may mention these titles."""
    terms = find(np.append(titles.rarest, titles.second), archive.term_ids).reshape(2, -1).T
    lists = Ragged(index.term_offsets, index.documents)
    limit = reread_limit(archive)
    holders = [
        np.intersect1d(lists[rarest], lists[second], assume_unique=True)
        for rarest, second in np.unique(terms[terms.min(axis=1, initial=0) >= 0], axis=0)
    ]
    chosen: set[int] = set()
    for rows in sorted((rows[~archive.is_new[rows]].tolist() for rows in holders), key=len):
        if len(chosen) + len(added := set(rows) - chosen) <= limit:
            chosen |= added
    return np.sort(archive.ids[list(chosen)])


def _stored(writer: Writer) -> Mentions:
    ids, targets, strengths = writer.before.read(_MENTIONS)
    return Mentions(ids[owners(targets.offsets)], targets.values, strengths)
