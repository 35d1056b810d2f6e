"""The methods of clustering, their options, and what they return."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, TypedDict

lazy import Stemmer

from indexer.arguments import Location, refuse_unknown
from indexer.errors import UsageError
from indexer.store.clusters import TOPICS
lazy from indexer.methods.files import read_lines

# Each measure with the threshold that single-link takes unless it is given one.
MEASURES = {"tfidf": 0.3, "sim2": 3, "suffix-tree": 0.15, "ranking": 0.25}

_WORDING = "stop_words", "stemmer"
_OF_TREE = "tree", "terminals"
_OF_MEASURE = {"tfidf": _WORDING, "suffix-tree": _WORDING + _OF_TREE}
_OF_STC = "count", "alpha", "base_clusters", "merge", "preset", *_WORDING
METHODS = {
    TOPICS: ("count",),
    "single-link": ("measure", "threshold", "count"),
    "majorclust": ("measure", "threshold", "neighbours"),
    "stc": _OF_STC,
    "stc-approx": _OF_STC,
}
_DEFAULT_MEASURES = {"single-link": "tfidf", "majorclust": "ranking"}
_CHOICES = {"measure": (*MEASURES,), "tree": ("smaller", "larger"), "preset": ("default", "thesis")}
_RANGES: dict[str, tuple[float, float]] = {
    "count": (0, 10**9),
    "threshold": (0.0, 10**9),
    "neighbours": (1, 200),
    "alpha": (0.0, 1),
    "base_clusters": (0, 10**9),
}
_MAX_TOPICS = 1000


class TreeArguments(TypedDict, total=False):
    """None is the default."""

    tree: str | None
    terminals: bool | None
    stop_words: Location | Iterable[str] | None
    stemmer: str | Callable[[str], str] | None


class MethodArguments(TreeArguments, total=False):
    count: int | None
    measure: str | None
    threshold: float | None
    neighbours: int | None
    alpha: float | None
    base_clusters: int | None
    merge: bool | None
    preset: str | None


@dataclass(frozen=True)
class Clustering:
    """A cluster has id, parent_id, label, size, score, key_terms, keys and document_ids."""

    method: str
    clusters: list[dict[str, Any]]
    left_out: list[str]  # The keys of the documents that are in no cluster.


@dataclass(frozen=True)
class Options:
    method: str
    measure: str = ""
    count: int = 0
    threshold: float = 0
    neighbours: int = 10
    tree: str = "smaller"
    terminals: bool = False
    alpha: float = 0.5
    base_clusters: int = 500
    merge: bool = True
    preset: str = "default"
    stop_words: tuple[str, ...] | None = None
    stemmer: Callable[[str], str] | None = None


def of_method(method: str, given: Mapping[str, Any]) -> Options:
    if method not in METHODS:
        raise UsageError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    values = _checked(given)
    allowed, name = METHODS[method], method
    if "measure" in allowed:
        measure = values.setdefault("measure", _DEFAULT_MEASURES[method])
        allowed, name = allowed + _OF_MEASURE.get(measure, ()), f"{method} with {measure}"
        if measure != "sim2" and values.get("threshold", 0) > 1:
            raise UsageError(f"{measure} lies between 0 and 1, and so must --threshold")
    _refuse_others(values, allowed, name)
    if method == TOPICS and values.get("count", 0) > _MAX_TOPICS:
        raise UsageError(f"--count must be at most {_MAX_TOPICS} for topics")
    if method == "single-link" and not values.get("count"):
        values.setdefault("threshold", MEASURES[values["measure"]])
    return Options(method, **values)


def of_overlap(given: Mapping[str, Any]) -> Options:
    values = _checked(given)
    _refuse_others(values, _OF_MEASURE["suffix-tree"], "overlap")
    return Options("overlap", "suffix-tree", **values)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refuse_others(values: Mapping[str, Any], allowed: tuple[str, ...], user: str) -> None:
    for name in sorted(values.keys() - allowed):
        known = ", ".join(map(_flag, allowed))
        raise UsageError(f"{_flag(name)} does not apply to {user}, which takes {known}")


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    refuse_unknown(given, (field.name for field in fields(Options)))
    values = {name: value for name, value in given.items() if value is not None}
    for name, value in values.items():
        if name in _CHOICES and value not in _CHOICES[name]:
            raise UsageError(f"unknown {name} {value!r}; choose from {', '.join(_CHOICES[name])}")
        if name in _RANGES:
            low, high = _RANGES[name]
            kind, number = (Real, "number") if type(low) is float else (Integral, "whole number")
            if not isinstance(value, kind) or not low <= float(value) <= high:
                bounds = f"from {low:g} to {high:,}"
                raise UsageError(f"{_flag(name)} must be a {number} {bounds}, not {value}")
    if isinstance(words := values.get("stop_words"), str | os.PathLike):
        words = [line for line in read_lines(words) if not line.startswith("#")]
    if words is not None:
        values["stop_words"] = tuple(words)
    if isinstance(values.get("stemmer"), str):
        values["stemmer"] = _stemmer(values["stemmer"].lower())
    return values


def _stemmer(name: str) -> Callable[[str], str]:
    if name != "none" and name not in Stemmer.algorithms():
        known = ", ".join(Stemmer.algorithms())
        raise UsageError(f"unknown stemmer {name!r}; choose none or one of {known}")
    return str if name == "none" else Stemmer.Stemmer(name, maxCacheSize=0).stemWord
