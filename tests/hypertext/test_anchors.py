"""Choosing spans, and telling titles apart by their punctuation."""

import random
from itertools import combinations

import numpy as np
import pytest

from indexer.hypertext.anchors import longest
from indexer.hypertext.names import Name


def test_longest_leaves_no_overlap_and_drops_no_span_without_cause():
    chance = random.Random(0)
    for _ in range(300):
        starts = chance.choices(range(25), k=chance.randint(0, 12))
        spans = [(start, start + chance.randint(1, 6)) for start in starts]
        marks = longest(*np.array(spans, np.int64).reshape(-1, 2).T)
        kept = {span for span, mark in zip(spans, marks, strict=True) if mark}
        assert marks.tolist() == [span in kept for span in spans]
        assert all(a[1] <= b[0] for a, b in combinations(sorted(kept), 2))
        for start, end in set(spans) - kept:
            rivals = [(s, e) for s, e in spans if s < end and start < e]
            assert min(rivals, key=lambda span: (span[0] - span[1], span[0])) != (start, end)


@pytest.mark.parametrize(
    ("name", "text", "anchor"),
    [
        ("C++", "in [C]++.", "C++"),
        ("C++", "in [C].", None),
        ("§ 4", "nach §\u00a0[4] Satz", "§\u00a04"),
        ("§ 4", "nach §[4]", "§4"),
        ("§ 4", "nach [4] Tagen", None),
        (".NET", "on .[NET] only", ".NET"),
        ("Yahoo!", "at [Yahoo]! now", "Yahoo!"),
        ("Yahoo!", "at [Yahoo] now", "Yahoo"),
        ("Acme Inc.", "at [Acme Inc]. Now", "Acme Inc"),
        ("St. Louis", "in [St. Louis]", "St. Louis"),
        ("Red Sea", "a [Red-Sea] port", "Red-Sea"),
        ("Red Sea", "in [red. Sea] air", None),
        ("Red Sea", "[red\nsea]", None),
        ("東京 Tower", "the [Tower]", None),
    ],
)
def test_a_name_needs_its_punctuation(name, text, anchor):
    marked = text.encode()
    start, end = marked.index(b"["), marked.index(b"]") - 1
    plain = marked.replace(b"[", b"").replace(b"]", b"")
    margins = Name.of(name).margins(plain, start, end)
    assert (margins and plain[start - margins[0] : end + margins[1]].decode()) == anchor
