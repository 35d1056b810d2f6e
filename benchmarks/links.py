"""Inline links against those that editors set, beside two plain ways to link titles."""

import argparse
from pathlib import Path

import numpy as np

import indexer
from benchmarks import product
from benchmarks.corpus import corpus_name, guess_language, load_corpus, load_truth, unpack
from indexer.ragged import Ragged
from indexer.similarity.titles import index_titles, match_titles, names_of, titles_of
from indexer.text.lexicon import built_in, compile_lexicon
from indexer.text.vocabulary import resolve
from indexer.text.words import split

# The second baseline links only the titles whose words are less probable than 2 ** -RARE_BITS.
RARE_BITS = 16

Pairs = set[tuple[str, str]]

_LINKS = """
    SELECT a.key AS source, b.key AS target FROM indexer.links
    JOIN indexer.documents a ON a.id = source_id JOIN indexer.documents b ON b.id = target_id
    WHERE kind = 'inline'
"""
_SECONDS = "SELECT (seconds ->> 'links')::float AS links FROM indexer.runs ORDER BY id DESC LIMIT 1"


def scores(found: Pairs, truth: Pairs) -> tuple[float, float, float]:
    """F1, precision and recall."""
    right = len(found & truth)
    sizes = (len(found) + len(truth)) / 2, len(found), len(truth)
    f1, precision, recall = (right / size if right else 0 for size in sizes)
    return f1, precision, recall


def baselines(index: indexer.Index, language: str) -> tuple[Pairs, Pairs]:
    """Each longest mention of a title, whatever its punctuation; and those of the rare titles."""
    documents = index.sql("SELECT key, title, aliases, body FROM indexer.documents")
    names = [names_of(row["title"], row["aliases"]) for row in documents]
    named = split([name.encode() for own in names for name in own])
    words = split([text.encode() for row in documents for text in ("", row["body"])])
    vocabulary = resolve([named, words], compile_lexicon(language, built_in(language)))
    owners = np.repeat(np.arange(len(names), dtype=np.int32), list(map(len, names)))
    unstopped = np.zeros(len(vocabulary.terms.ids), bool)
    titled = Ragged(named.offsets, vocabulary.running_text(0))
    titles = titles_of(titled, owners, vocabulary, unstopped)
    table, text = index_titles(titles), Ragged(words.offsets, vocabulary.running_text(1))
    found = match_titles(table, text, vocabulary)
    sources = np.searchsorted(words.offsets[2::2], found.words, "right")
    pairs = np.stack([sources, table.titles.document_id[found.titles]], axis=1)
    every, rare = (
        {(documents[a]["key"], documents[b]["key"]) for a, b in chosen.tolist() if a != b}
        for chosen in (pairs, pairs[table.titles.bits[found.titles] > RARE_BITS])
    )
    return every, rare


def measure(path: Path) -> list[str]:
    corpus = load_corpus(path)
    language = guess_language(corpus)
    truth = {(key, other) for key, linked in load_truth(path).inline.items() for other in linked}
    with product.workspace(path) as (source, database):
        unpack(path, source)
        product.run(source, database, language)
        with indexer.Index(database) as index:
            ours = {(row["source"], row["target"]) for row in index.sql(_LINKS)}
            [seconds] = index.sql(_SECONDS)
            compared = (*baselines(index, language), ours) if truth else ()
    quality = ["{:.3f} ({:.2f}, {:.2f})".format(*scores(found, truth)) for found in compared]
    return [
        corpus_name(path),
        *(quality or [""] * 3),
        f"{100 * len(ours) / sum(len(text.split()) for text in corpus.texts):.2f}",
        f"{len({source for source, _ in ours}) / len(corpus.keys):.0%}",
        f"{seconds['links']:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.links", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    paths = parser.parse_args().corpora
    header = ["corpus", "every mention", "rare titles", "indexer"]
    header += ["links per 100 words", "documents with a link", "stage, s"]
    print("F1 (precision, recall)\n")
    print(f"| {' | '.join(header)} |\n| --- |{' ---: |' * (len(header) - 1)}")
    for path in paths:
        print(f"| {' | '.join(measure(path))} |", flush=True)


if __name__ == "__main__":
    main()
