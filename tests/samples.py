"""Archives to test with, and ways to compare indexes."""

import random
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

import wordfreq

from indexer.workers import Machines

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "archive"

# Every published row by collection and key, so that two indexes can be compared.
_NAMED = "WITH d AS (SELECT id, collection || ':' || key AS name FROM indexer.documents) "
_QUERIES = {
    "documents": """SELECT collection, key, title, body, language, url, published, aliases,
                           metadata::text, (SELECT name FROM d WHERE id = duplicate_of)
                    FROM indexer.documents""",
    "postings": """SELECT name, term, relevance_class, productive, spelling
                   FROM indexer.postings JOIN d ON id = document_id""",
    "edges": """SELECT least(a.name, b.name), greatest(a.name, b.name), sim1, sim2, sim2_weighted
                FROM indexer.edges JOIN d a ON a.id = source_id JOIN d b ON b.id = target_id""",
    "neighbours": """SELECT a.name, rank, b.name, score FROM indexer.neighbours
                     JOIN d a ON a.id = document_id JOIN d b ON b.id = neighbour_id""",
    "clusters": """SELECT name, label, size FROM indexer.cluster_members
                   JOIN indexer.clusters c ON c.id = cluster_id JOIN d ON d.id = document_id""",
    "links": """SELECT a.name, b.name, kind, score FROM indexer.links
                JOIN d a ON a.id = source_id JOIN d b ON b.id = target_id WHERE kind = 'related'""",
    "inline": """SELECT a.name, b.name, anchor, start_offset, end_offset, score FROM indexer.links
                 JOIN d a ON a.id = source_id JOIN d b ON b.id = target_id WHERE kind = 'inline'""",
}


def snapshot(index, *views):
    """The named views, or all, as sorted lists of tuples."""
    rows = {view: index.sql(_NAMED + _QUERIES[view]) for view in views or _QUERIES}
    return {view: sorted((tuple(r.values()) for r in rows[view]), key=repr) for view in rows}


@dataclass(frozen=True)
class Partitioned(Machines):
    """Cuts the documents as a cluster does, in this process."""

    parts: int

    @contextmanager
    def partition(self, cut, rows):
        borders = [rows * part // self.parts for part in range(self.parts + 1)]
        held = [cut(*span) for span in pairwise(borders)]
        yield lambda function, *arguments: [function(part, *arguments) for part in held]


def url_with(url, **parts):
    """In a URL's query, a later value overrides an earlier one."""
    return f"{url}&{urlencode(parts)}"


@cache
def _words():
    words = [word for word in wordfreq.top_n_list("en", 60_000) if word.isalpha()]
    return words[:200], words[30_000:]


def generated(count, seed=0, subjects=8, vocabulary=40, first=0):
    """English records of common words, and of rare ones from the vocabulary of one subject."""
    common, rare = _words()
    chance = random.Random(seed)
    records = []
    for number in range(first, first + count):
        start = number % subjects * vocabulary
        words = chance.choices(rare[start : start + vocabulary], k=chance.randint(4, 18))
        words += chance.choices(rare, k=3) + chance.choices(common, k=chance.randint(20, 60))
        chance.shuffle(words)
        records.append({"id": f"d{number:05}", "title": words[0], "text": " ".join(words[1:])})
    return records
