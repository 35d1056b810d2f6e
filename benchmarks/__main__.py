"""Time indexer beside other libraries, score their neighbours, and print Markdown."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import peers, product, report
from benchmarks.corpus import (
    LANGUAGES,
    SUFFIXES,
    corpus_name,
    guess_language,
    load_corpus,
    load_truth,
)
from benchmarks.process import ProcessError, Result, answered

SYSTEMS = (*peers.PEERS, "indexer")
USUAL = tuple(name for name in SYSTEMS if name != "minilm")  # That one is too slow.
IN_MEMORY = "indexer `relate`"
UNTIL_NEIGHBOURS = "indexer `run --until neighbours`"
WHOLE_RUN = "indexer `run`"


def main() -> None:
    arguments = _parser().parse_args()
    try:
        for path in arguments.corpora:
            _benchmark(path, arguments.language, arguments.only, arguments.repeat)
    except ProcessError as error:
        sys.exit(str(error))
    print(report.environment())


def _benchmark(path: Path, language: str | None, systems: list[str], repeat: int) -> None:
    corpus, truth = load_corpus(path), load_truth(path)
    language = language or guess_language(corpus)
    trials: dict[str, Callable[[], Result]] = {
        peer: partial(peers.measure, peer, path, language)
        for peer in peers.PEERS
        if peer in systems
    }
    if "indexer" in systems:
        product.warm_up(path, language)
        trials[IN_MEMORY] = partial(answered, "benchmarks.memory", path, language)
        trials[UNTIL_NEIGHBOURS] = partial(product.measure, path, language, "neighbours")
        trials[WHOLE_RUN] = partial(product.measure, path, language)
    results = _best_of(trials, repeat)

    print(f"## {corpus_name(path)}\n")
    print(f"{len(corpus.keys):,} documents, language {language}, best of {repeat}.\n")
    print(report.comparison(results, truth), end="\n\n", flush=True)
    if isinstance(whole_run := results.get(WHOLE_RUN), product.IndexResult):
        print(report.index_statistics(whole_run.statistics), end="\n\n", flush=True)


def _best_of(trials: dict[str, Callable[[], Result]], repeat: int) -> dict[str, Result]:
    """Each system's fastest result. They take turns, so that a busy spell hits them alike."""
    best: dict[str, Result] = {}
    for _ in range(repeat):
        for name, trial in trials.items():
            result = trial()
            print(f"{name}: {result.cost.seconds:.2f} s", file=sys.stderr)
            if name not in best or result.cost.seconds < best[name].cost.seconds:
                best[name] = result
    return best


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "corpora",
        nargs="+",
        type=_corpus_path,
        metavar="CORPUS",
        help="NAME.jsonl[.xz|.gz]; scored against NAME.truth.jsonl[.xz|.gz] if that is beside it",
    )
    parser.add_argument("--language", choices=LANGUAGES, help="default: guessed for each corpus")
    parser.add_argument(
        "--repeat", type=_positive, default=1, metavar="N", help="report the fastest of N runs"
    )
    parser.add_argument(
        "--only",
        type=_systems,
        default=USUAL,
        metavar=",".join(SYSTEMS),
        help="default: all but minilm",
    )
    return parser


def _corpus_path(text: str) -> Path:
    path = Path(text).absolute()
    if not path.name.endswith(SUFFIXES):
        raise argparse.ArgumentTypeError(f"{text} must end in one of {', '.join(SUFFIXES)}")
    if corpus_name(path).endswith(".truth"):
        raise argparse.ArgumentTypeError(f"{text} is a truth file; name only the corpus beside it")
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return path


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 1 or more")
    return int(text)


def _systems(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in SYSTEMS:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(SYSTEMS)}")
    return names


if __name__ == "__main__":
    main()
