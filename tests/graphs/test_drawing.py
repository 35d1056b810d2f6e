"""Labels, layout and charts, without a database."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.hypertext import charts, layout, maps
from indexer.hypertext.lettering import ems, wrap, xml_text
from indexer.hypertext.neighbourhoods import MAX_DOCUMENTS, neighbourhood
from tests.graphs.samples import RandomGraph


@settings(max_examples=60)
@given(st.text("ab Wö-/語\n", max_size=60), st.integers(3, 12))
def test_wrapped_lines_fit_and_lose_only_what_an_ellipsis_stands_for(text, width):
    lines = wrap(text, width, 3)
    assert len(lines) <= 3 and all(ems(line) <= width + 1e-9 for line in lines)
    shown, whole = ("".join(one.split()).replace("-", "") for one in ("".join(lines), text))
    assert whole.startswith(shown[:-1]) if shown.endswith("…") else shown == whole


def test_lines_break_between_words_where_they_can():
    assert wrap("one two three four", 4, 3) == ["one two", "three", "four"]
    assert wrap("Donaudampfschiff", 6, 3) == ["Donau-", "dampfschiff"]
    assert wrap("one two three four", 4, 2) == ["one two", "three…"]


@settings(max_examples=40)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"], include_characters="\r\n\t")))
def test_text_survives_xml(text):
    assert (ElementTree.fromstring(f"<a>{xml_text(text)}</a>").text or "") == text


def test_a_neighbourhood_grows_by_steps_up_to_a_limit():
    graph = RandomGraph(2000)
    sizes = [len(neighbourhood(graph, 0, depth).ids) for depth in (1, 2, 3, 9)]
    assert sizes == [11, 31, 71, MAX_DOCUMENTS]
    around = neighbourhood(graph, 0, 2, nearest=4)
    assert around.ids[1:5] == graph.related(0)[0][:4]
    for place, parent in list(enumerate(around.parents))[1:]:
        assert around.ids[place] in graph.related(around.ids[parent])[0]
        assert (parent, place) in around.pairs


@pytest.mark.parametrize(("best", "shown"), [(0.9, [0, 1, 2, 4]), (0.12, [0, 1, 2, 3, 4])])
def test_a_weak_neighbour_far_behind_the_best_is_left_out_unless_it_has_an_edge(best, shown):
    graph = RandomGraph(5)
    graph.related = lambda _: ([1, 2, 3, 4], [best, 0.11, 0.03, 0.01], [0, 0, 0, 4])
    assert neighbourhood(graph, 0).ids == shown


def test_the_ring_seats_a_group_side_by_side():
    pulls = np.zeros((11, 11))
    for one, other in itertools.permutations(range(1, 11), 2):
        pulls[one, other] = 4 * (one % 2 == other % 2)
    settled, order = layout.ring_orders(np.array([0 * pulls, pulls])[:, 1:, 1:])
    assert settled.tolist() == list(range(10))
    seats = layout.ring_seats(5, maps.NARROW, 15)
    clockwise = sorted(range(10), key=lambda one: np.arctan2(*seats[order[one]][:2]))
    assert sum((clockwise[n] - clockwise[n - 1]) % 2 for n in range(10)) == 2


def test_spreading_keeps_groups_apart():
    groups = np.arange(18) % 3
    pulls = 6.0 * (groups[:, None] == groups) - 6 * np.eye(18)
    pulls[0, 1:3] = pulls[1:3, 0] = 2
    at = np.array([x + 1j * y for x, y, _ in layout.spread(pulls, [(60, 15)] * 18, None)])
    middles = np.array([at[groups == group].mean() for group in range(3)])
    assert (abs(at[:, None] - middles).argmin(axis=1) == groups).all()


def test_charts_put_every_count_into_one_bar():
    strengths = [{"sim2": n, "within": 1000 // n, "between": n % 2} for n in (4, 6, 17, 90)]
    rows = charts.strength_chart(strengths).rows
    assert (rows[:3], rows[-1]) == (
        [("4", (250, 0)), ("5", (0, 0)), ("6", (166, 0))],
        ("16–90", (69, 1)),
    )
    chart = charts.degree_chart([{"edges": n, "texts": 1000} for n in (0, 2, 3, 8)])
    assert chart.rows == [
        ("0", (1000,)),
        ("1", (0,)),
        ("2–3", (2000,)),
        ("4–7", (0,)),
        ("8–15", (1000,)),
    ]
    svg = ElementTree.fromstring(charts.chart_svg(chart, "<Kanten>", "A & B", thousands="."))
    widths = [int(bar.get("width")) for bar in svg.iter("rect")]
    assert widths == pytest.approx(np.array([0.5, 0, 1, 0, 0.5]) * widths[2], abs=1)
    assert {"<Kanten>", "A & B", "2.000"} <= set(svg.itertext())
    assert charts.chart_svg(charts.strength_chart([]), "", "") == ""
