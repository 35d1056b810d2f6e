"""The figures of Quasthoff and Wolff's §7, as plain data. Reads only public views.

All figures but `documents` and `copies` count a group of copies as one text.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from indexer.publishing.columns import Array, columns
from indexer.publishing.graph import Shown
from indexer.session import Row
from indexer.store.database import Connection
lazy from indexer.hashing import find, number
lazy from indexer.similarity.candidates import count_candidates

LISTED_TERMS = 15

_COLLECTIONS = "SELECT name FROM indexer.collections ORDER BY name"
_MEMBERS = """(SELECT id, array_position(%s::text[], collection) - 1 AS place
               FROM indexer.documents) d"""
_POSTINGS = "indexer.postings"
_UNPRODUCTIVE = f"(SELECT DISTINCT term_id FROM {_POSTINGS} WHERE NOT productive) u"
_SPELLINGS = f"""SELECT (SELECT spelling FROM {_POSTINGS} WHERE term_id = wanted LIMIT 1)
                 FROM unnest(%s::bigint[]) WITH ORDINALITY t (wanted, place) ORDER BY place"""


@dataclass(frozen=True)
class Statistics:
    """A share is from 0 to 1. A share, mean or factor of nothing is None."""

    # documents, copies, edges, mean_sim2, edges_per_text, unlinked, unlinked_share, all_pairs,
    # candidate_pairs, saved_share, saving_factor, postings, terms, unproductive_terms
    summary: Row
    collections: list[Row]  # collection, documents, unlinked, unlinked_share
    pairs: list[Row]  # collection, other_collection, edges, share, mean_sim2; where there are edges
    strengths: list[Row]  # sim2, and the edges `within` and `between` collections that have it
    degrees: list[Row]  # A number of `edges`, and the `texts` that have so many
    terms: list[Row]  # term, texts, productive: all unproductive ones, then the next commonest


def load_statistics(connection: Connection, shown: Shown | None = None) -> Statistics:
    """Over the `shown` documents, or all. Call it in a repeatable-read snapshot.

    No other document is counted, and no term or collection of only such documents is named.
    """
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(_load_kernels)
        return _statistics(connection, shown or Shown.load(connection))


def _load_kernels() -> None:
    """Starting Numba takes as long as the server's part of the work, and needs no data."""
    count_candidates(np.zeros(1, np.int32), np.zeros(1, np.int32))


def _statistics(connection: Connection, shown: Shown) -> Statistics:
    leaders = np.flatnonzero(shown.stand_ins)
    names = [name for (name,) in connection.execute(_COLLECTIONS)]
    ids, places = columns(connection, _MEMBERS, names, id=np.int32, place=np.int32)
    homes = np.zeros(len(shown.stand_ins), np.int64)
    homes[ids] = places
    documents = np.bincount(homes[shown.ids], minlength=len(names))
    homes = homes[shown.stand_ins]  # Now by leader.

    degrees = np.zeros(len(homes), np.int64)
    kinds: Counter[int] = Counter()  # Edges by two collections and sim2, packed.
    for one, other, sim2 in shown.edges(connection):
        degrees += np.bincount(np.append(one, other), minlength=len(homes))
        one, other = homes[one], homes[other]
        pair = np.minimum(one, other) * len(names) + np.maximum(one, other)
        kinds.update(_tally(pair << 32 | sim2))
    degrees, homes = degrees[leaders], homes[leaders]
    pairs, strengths, mean_sim2 = _edge_tables(kinds, names)
    texts = np.bincount(homes, minlength=len(names)).tolist()
    unlinked = np.bincount(homes[degrees == 0], minlength=len(names)).tolist()

    candidates, totals, terms = _postings(connection, shown)
    all_pairs = len(leaders) * (len(leaders) - 1) // 2
    return Statistics(
        summary={
            "documents": len(shown.ids),
            "copies": len(shown.ids) - len(leaders),
            "edges": kinds.total(),
            "mean_sim2": mean_sim2,
            "edges_per_text": _ratio(kinds.total(), len(leaders)),
            "unlinked": sum(unlinked),
            "unlinked_share": _ratio(sum(unlinked), len(leaders)),
            "all_pairs": all_pairs,
            "candidate_pairs": candidates,
            "saved_share": _ratio(all_pairs - candidates, all_pairs),
            "saving_factor": _ratio(all_pairs, candidates),
            **totals,
        },
        collections=[
            {
                "collection": names[place],
                "documents": int(documents[place]),
                "unlinked": unlinked[place],
                "unlinked_share": _ratio(unlinked[place], texts[place]),
            }
            for place in np.flatnonzero(documents).tolist()
        ],
        pairs=pairs,
        strengths=strengths,
        degrees=[{"edges": edges, "texts": count} for edges, count in _tally(degrees).items()],
        terms=terms,
    )


def _edge_tables(
    kinds: Counter[int], names: list[str]
) -> tuple[list[Row], list[Row], float | None]:
    counts: Counter[tuple[int, int]] = Counter()
    sums: Counter[tuple[int, int]] = Counter()
    strengths: dict[int, Row] = {}
    for kind, count in sorted(kinds.items()):
        pair, sim2 = divmod(kind >> 32, len(names)), kind & 0xFFFFFFFF
        counts[pair] += count
        sums[pair] += count * sim2
        row = strengths.setdefault(sim2, {"sim2": sim2, "within": 0, "between": 0})
        row["within" if pair[0] == pair[1] else "between"] += count
    total = counts.total()
    pairs = [
        {
            "collection": names[one],
            "other_collection": names[other],
            "edges": count,
            "share": count / total,
            "mean_sim2": sums[one, other] / count,
        }
        for (one, other), count in counts.most_common()
    ]
    return pairs, [strengths[sim2] for sim2 in sorted(strengths)], _ratio(sums.total(), total)


def _postings(connection: Connection, shown: Shown) -> tuple[int, Row, list[Row]]:
    """The number of candidate pairs, totals for the summary, and the commonest terms."""
    holders, term_ids = columns(connection, _POSTINGS, document_id=np.int32, term_id=np.int64)
    is_shown = shown.stand_ins[holders] > 0
    holders, term_ids = holders[is_shown], term_ids[is_shown]

    terms, firsts = number(term_ids)
    term_ids, sizes = term_ids[firsts], np.bincount(terms)
    productive = find(term_ids, *columns(connection, _UNPRODUCTIVE, term_id=np.int64)) < 0
    proposes = (productive & (sizes > 1))[terms]
    unproductive = int((~productive).sum())

    listed = np.flatnonzero((sizes > 1) | ~productive)
    listed = listed[np.lexsort((term_ids[listed], -sizes[listed], productive[listed]))]
    listed = listed[: max(unproductive, LISTED_TERMS)]
    spellings = connection.execute(_SPELLINGS, [term_ids[listed].tolist()])
    rows = [
        {"term": spelling, "texts": int(sizes[term]), "productive": bool(productive[term])}
        for term, (spelling,) in zip(listed, spellings, strict=True)
    ]
    totals = {"postings": len(terms), "terms": len(sizes), "unproductive_terms": unproductive}
    return count_candidates(holders[proposes], terms[proposes]), totals, rows


def _tally(values: Array) -> dict[int, int]:
    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
