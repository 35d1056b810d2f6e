"""The libraries we compare with, each from texts in memory to neighbours in memory.

A peer imports its library itself, so that its process is charged for no other's memory.
MiniLM runs this file on Python 3.14, which has no `lazy import`.
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpus import load_corpus
from benchmarks.process import ProcessError, Result, answered

# For each text, the positions of its best matches, best first. It is usually among them itself.
Matches = list[list[int]]

THREADS = 2
NEIGHBOURS = 20
MATCHES = NEIGHBOURS + 1
QUERY_TERMS = 25
LARGE_CORPUS = 20_000
WARM_UP_DOCUMENTS = 200
MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_PYTHON = str(Path(__file__).parents[1] / ".venv-minilm/bin/python")
EMBEDDED_TOKENS = 256
EMBEDDED_AT_ONCE = 16
LANGUAGE_NAMES = {"de": "german", "en": "english"}


def sklearn_matches(texts: list[str], language: str) -> Matches:
    """Cosine of tf-idf vectors, by a sparse product that keeps only each row's best."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    vectors = TfidfVectorizer(
        sublinear_tf=True,
        min_df=2,
        max_df=0.1 if len(texts) > LARGE_CORPUS else 0.5,
        stop_words="english" if language == "en" else None,  # The only list it has.
        dtype=np.float32,
    ).fit_transform(texts)
    best = sp_matmul_topn(vectors, vectors.T.tocsr(), MATCHES, sort=True, n_threads=THREADS)
    return [best.indices[start:end].tolist() for start, end in pairwise(best.indptr)]


def bm25s_matches(texts: list[str], language: str) -> Matches:
    """BM25 over stems, with each document's best tf-idf terms as its query."""
    import bm25s
    import Stemmer

    stemmer = Stemmer.Stemmer(LANGUAGE_NAMES[language], 0)  # No cache: it sees each word once.
    tokens = bm25s.tokenize(texts, stopwords=language, stemmer=stemmer, show_progress=False)
    queries = _best_terms(tokens.ids, len(tokens.vocab))
    # Its Numba matrix builder is compiled anew for every instance and so can never be warm.
    index = bm25s.BM25(backend="numba", csc_backend="scipy", auto_compile=False)
    index.index(tokens, show_progress=False)
    asking = [position for position, query in enumerate(queries) if query]
    found, scores = index.retrieve(
        [queries[position] for position in asking],
        k=min(MATCHES, len(texts)),
        n_threads=THREADS,
        show_progress=False,
    )
    matches: Matches = [[] for _ in texts]
    for position, row, scored in zip(asking, found, scores > 0, strict=True):
        matches[position] = row[scored].tolist()
    return matches


def _best_terms(documents: list[list[int]], term_count: int) -> list[list[int]]:
    from scipy.sparse import csr_array

    offsets = np.cumsum([0, *map(len, documents)])
    terms = np.fromiter(chain.from_iterable(documents), np.int32, offsets[-1])
    counts = csr_array(
        (np.ones(len(terms), np.float32), terms, offsets), shape=(len(documents), term_count)
    )
    counts.sum_duplicates()
    frequencies = np.bincount(counts.indices)
    # A term that only one document has can find no other.
    idf = np.where(frequencies > 1, np.log(len(documents) / frequencies), 0)
    weights = counts.data * idf[counts.indices]
    return [
        counts.indices[start:end][weights[start:end].argsort()[-QUERY_TERMS:]].tolist()
        for start, end in pairwise(counts.indptr)
    ]


def tantivy_matches(texts: list[str], language: str) -> Matches:
    """A more-like-this query for each document, in an index in memory.

    Dropping stop words makes it faster. Stemming makes it slower and on the whole no better.
    """
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("position", fast=True)
    schema.add_text_field("text", stored=True, tokenizer_name="words", index_option="freq")
    index = tantivy.Index(schema.build())
    index.register_tokenizer(
        "words",
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.stopword(LANGUAGE_NAMES[language]))
        .build(),
    )
    writer = index.writer(heap_size=512_000_000, num_threads=THREADS)
    for position, text in enumerate(texts):
        writer.add_document(tantivy.Document(position=position, text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def search(address: tantivy.DocAddress) -> list[int]:
        query = tantivy.Query.more_like_this_query(
            address, min_doc_frequency=2, min_term_frequency=1, max_query_terms=QUERY_TERMS
        )
        hits = searcher.search(query, MATCHES, count=False).hits
        return searcher.fast_field_values("position", [address for _, address in hits])

    everything = searcher.search(tantivy.Query.all_query(), len(texts), order_by_field="position")
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(search, [address for _, address in reversed(everything.hits)]))


def minilm_matches(texts: list[str], language: str) -> Matches:
    """Exact cosine of sentence embeddings of each text's start. The model is English."""
    session, tokenizer = _minilm()
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    vectors = np.empty((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
    for rows in np.array_split(by_length, len(texts) // EMBEDDED_AT_ONCE + 1):
        batch = tokenizer.encode_batch([texts[row][: 20 * EMBEDDED_TOKENS] for row in rows])
        ids, mask = (
            np.array([one.ids for one in batch]),
            np.array([o.attention_mask for o in batch]),
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        vectors[rows] = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    blocks = np.array_split(vectors, len(texts) // 1_000 + 1)
    return [row for block in blocks for row in np.argsort(-block @ vectors.T)[:, :MATCHES].tolist()]


@cache
def _minilm() -> tuple[Any, Any]:
    """all-MiniLM-L6-v2 in its ONNX form, downloaded from huggingface.co on first use."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Padding, Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = Truncation(EMBEDDED_TOKENS), Padding()
    model = hf_hub_download(MINILM, "onnx/model.onnx")
    return onnxruntime.InferenceSession(model, options), tokenizer.compile()


PEERS: dict[str, Callable[[list[str], str], Matches]] = {
    "sklearn": sklearn_matches,
    "bm25s": bm25s_matches,
    "tantivy": tantivy_matches,
    "minilm": minilm_matches,
}


def measure(peer: str, corpus_path: Path, language: str) -> Result:
    """Run a peer once, in its own process. Its time leaves out imports, reading and compiling."""
    python = MINILM_PYTHON if peer == "minilm" else sys.executable
    if not Path(python).exists():
        raise ProcessError(f"there is no {python}: run `make benchmark ONLY=minilm CORPUS=...`")
    return answered("benchmarks.peers", peer, corpus_path, language, python=python)


def _answer(peer: str, corpus_path: str, language: str, answer_path: str) -> None:
    corpus = load_corpus(Path(corpus_path))
    PEERS[peer](corpus.texts[:WARM_UP_DOCUMENTS], language)
    started = time.perf_counter()
    matches = PEERS[peer](corpus.texts, language)
    seconds = time.perf_counter() - started
    neighbours = {
        corpus.keys[position]: [corpus.keys[hit] for hit in hits if hit != position][:NEIGHBOURS]
        for position, hits in enumerate(matches)
    }
    Path(answer_path).write_text(json.dumps([seconds, neighbours]))


if __name__ == "__main__":
    _answer(*sys.argv[1:])
