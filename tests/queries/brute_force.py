"""Every score and measure of an index, by comparing each document with each."""

import math
from collections import defaultdict


def dot(one, other):
    return sum(weight * other.get(term, 0) for term, weight in one.items())


def unit(vector):
    length = math.sqrt(dot(vector, vector))
    return {term: weight / length for term, weight in vector.items()}


class BruteForce:
    """Documents go by key. Only the formulas are the product's: the stored bytes are read here."""

    def __init__(self, index):
        self.index = index
        self.documents = {row["key"]: row for row in index.sql("TABLE indexer.documents")}
        keys = {row["id"]: key for key, row in self.documents.items()}
        [state] = index.sql("SELECT value FROM indexer_private.state")
        self.size = state["value"]["documents_at_refresh"]
        self.frequencies = self._mapping("TABLE indexer_private.frequencies")
        self.counts, self.weights, self.classes = (defaultdict(dict) for _ in range(3))
        entries = [
            (row["document_id"], int.from_bytes(row["terms"][8 * n : 8 * n + 8], signed=True), *two)
            for row in index.sql("TABLE indexer_private.vectors")
            for n, two in enumerate(zip(row["counts"], row["marks"], strict=True))
        ]
        for row in index.sql(
            """SELECT id, term_id, count, indexer_private.strength(count, mark) / norm
                      * indexer_private.rarity(documents, %s) AS weight
               FROM unnest(%s::int[], %s::bigint[], %s::int[], %s::int[])
                   AS e (id, term_id, count, mark)
               JOIN indexer_private.norms ON document_id = id
               LEFT JOIN indexer_private.frequencies USING (term_id)""",
            [self.size, *map(list, zip(*entries, strict=True))],
        ):
            if row["weight"]:
                self.weights[keys[row["id"]]][row["term_id"]] = row["weight"]
                self.counts[keys[row["id"]]][row["term_id"]] = row["count"]
        for row in index.sql("SELECT document_id, term, relevance_class FROM indexer.postings"):
            self.classes[keys[row["document_id"]]][row["term"]] = row["relevance_class"]
        self.mentions = {
            (keys[row["document_id"]], keys.get(target)): strength
            for row in index.sql("TABLE indexer_private.mentions")
            for target, strength in zip(row["target_ids"], row["strengths"], strict=True)
        }

    def _mapping(self, query):
        return dict(row.values() for row in self.index.sql(query))

    def scores_for(self, vector, origin=None):
        """The scores above 0."""
        keys = list(self.weights)
        cosines = [max(float(dot(vector, self.weights[key])), 0.0) for key in keys]
        mentions = [
            max(self.mentions.get(pair, 0.0) for pair in [(origin, key), (key, origin)])
            for key in keys
        ]
        rows = self.index.sql(
            """SELECT indexer_private.score(cosine, mention)
               FROM unnest(%s::float8[], %s::float8[]) _ (cosine, mention)""",
            [cosines, mentions],
        )
        scores = zip(keys, (row["score"] for row in rows), strict=True)
        return {key: score for key, score in scores if score > 0 and key != origin}

    def scores(self, key):
        return self.scores_for(self.weights[key], key)

    def measure(self, name, key):
        """The values above 0."""
        if name == "score":
            return self.scores(key)
        if name.startswith("tfidf"):
            idf = self._lexicon_idf() if name == "tfidf_lexicon" else self._archive_idf
            vectors = {
                other: unit({term: count * idf(term) for term, count in counts.items()})
                for other, counts in self.counts.items()
            }
            values = {other: dot(vectors[key], vector) for other, vector in vectors.items()}
            return {other: value for other, value in values.items() if value and other != key}
        a, values = self.classes[key].keys(), {}
        for other, classes in self.classes.items():
            if other != key and (shared := len(a & (b := classes.keys()))):
                values[other] = {
                    "sim1": dot(self.classes[key], classes),
                    "sim2": shared,
                    "jaccard": shared / len(a | b),
                    "dice": 2 * shared / (len(a) + len(b)),
                    "overlap": shared / min(len(a), len(b)),
                }[name]
        return values

    def _archive_idf(self, term):
        return math.log(self.size / self.frequencies.get(term, 1))

    def _lexicon_idf(self):
        terms = list({term for counts in self.counts.values() for term in counts})
        probabilities = defaultdict(float)
        for row in self.index.sql(
            """SELECT id, sum(frequency) FROM indexer_private.terms
               JOIN indexer.lexicon USING (term) WHERE id = ANY(%s) GROUP BY id, language""",
            [terms],
        ):
            probabilities[row["id"]] = max(probabilities[row["id"]], row["sum"])
        return lambda term: -math.log(probabilities[term] or 1e-8)
