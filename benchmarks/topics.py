"""Topics against a corpus's labels, beside LSA with k-means, and their stability over nights.

NMI is the normalised mutual information (arithmetic mean) of the top level, in which unassigned
documents are one more cluster. The nights each change 1% and run past the first refresh.
"""

import argparse
from pathlib import Path
from statistics import mean, median

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

import indexer
from benchmarks import product, report
from benchmarks.corpus import Corpus, corpus_name, guess_language, load_corpus, load_truth, unpack
from benchmarks.nights import versions

_LSA_DIMENSIONS = 100
_LSA_SEEDS = 3
_MAX_TOLD = 100  # More labels than this are not broad topics.
_MEMBERS = """SELECT key, md5(body) AS text, c.id FROM indexer.cluster_members
              JOIN indexer.documents d ON d.id = document_id
              JOIN indexer.clusters c ON c.id = cluster_id
              WHERE method = 'topics' AND (parent_id IS NULL) = %s"""


def nmi(labels: dict[str, str], found: dict[str, int]) -> float:
    return normalized_mutual_info_score([*labels.values()], [found.get(key, -1) for key in labels])


def lsa_with_k_means(corpus: Corpus, count: int, seed: int) -> dict[str, int]:
    stop_words = "english" if guess_language(corpus) == "en" else None
    weigh = TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.5, stop_words=stop_words)
    reduce = TruncatedSVD(_LSA_DIMENSIONS, random_state=seed)
    points = normalize(reduce.fit_transform(weigh.fit_transform(corpus.texts)))
    found = KMeans(count, n_init=10, random_state=seed).fit_predict(points)
    return dict(zip(corpus.keys, found.tolist(), strict=True))


def topic_of(index: indexer.Index) -> dict[str, int]:
    return {row["key"]: row["id"] for row in index.sql(_MEMBERS, [True])}


def quality(index: indexer.Index, source: Path, path: Path) -> dict[str, str]:
    corpus, labels = load_corpus(path), load_truth(path).labels
    took = index.run(source, language=guess_language(corpus)).seconds["clusters"]
    *tree, rest = index.topic_list()
    sizes = [row["size"] for row in tree if row["parent_id"] is None]
    row = {
        "topics": str(len(sizes)),
        "subtopics": str(len(tree) - len(sizes)),
        "largest": f"{max(sizes) / len(corpus.keys):.0%}",
        "unassigned": str(rest["size"]),
        "seconds": f"{took:.2f}",
    } | dict.fromkeys(["NMI", "NMI, told k", "LSA + k-means, told k"], "")
    if 1 < (count := len(set(labels.values()))) <= _MAX_TOLD:
        row["NMI"] = f"{nmi(labels, topic_of(index)):.3f}"
        index.cluster(count=count)
        row["NMI, told k"] = f"{nmi(labels, topic_of(index)):.3f}"
        index.cluster(count=0)
        peer = (nmi(labels, lsa_with_k_means(corpus, count, seed)) for seed in range(_LSA_SEEDS))
        row["LSA + k-means, told k"] = f"{mean(peer):.3f}"
    return row


def stability(index: indexer.Index, source: Path, nights: int) -> dict[str, str]:
    """The worst night's share of untouched documents that keep their id, at each level."""
    lines = [line + "\n" for line in source.read_text("utf-8").strip().split("\n")]
    kept: dict[bool, list[float]] = {True: [], False: []}
    before: dict[bool, dict[tuple[str, str], int]] = {}
    seconds = []
    for night, text in enumerate(versions(lines, nights)):
        source.write_text(text, "utf-8")
        seconds.append(index.run(source, rebuild=not night, allow_removal=True).seconds["clusters"])
        for is_top, shares in kept.items():
            now = {(row["key"], row["text"]): row["id"] for row in index.sql(_MEMBERS, [is_top])}
            if untouched := now.keys() & before.get(is_top, {}).keys():
                shares.append(mean(now[key] == before[is_top][key] for key in untouched))
            before[is_top] = now
    return {
        "keep their topic": f"{min(kept[True]):.2%}",
        "keep their subtopic": f"{min(kept[False], default=1):.2%}",
        "seconds, median night": f"{median(seconds[1:]):.2f}",
        "slowest night": f"{max(seconds[1:]):.2f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.topics", description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--nights", type=int, default=12)
    arguments = parser.parse_args()
    rows = []
    for path in arguments.corpora:
        with product.workspace(path) as (source, database), indexer.Index(database) as index:
            unpack(path, source)
            rows.append({"corpus": corpus_name(path)} | quality(index, source, path))
            if arguments.nights:
                rows[-1] |= stability(index, source, arguments.nights)
    print(report.environment(), report.table(rows), sep="\n\n")


if __name__ == "__main__":
    main()
