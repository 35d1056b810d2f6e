"""Bar charts of link strength and links per document (Quasthoff and Wolff, figures 3 and 4)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from indexer.hypertext import palette
from indexer.hypertext.lettering import BOLD, FIT, FONTS, ems, xml_text
from indexer.hypertext.maps import NARROW

_STRENGTH_BARS = 13
_FONT_SIZE, _BAR, _GAP = 13, 14, 7

_RULES = f"""\
.chart{{max-width:100%%;height:auto;direction:ltr;font:{_FONT_SIZE}px {FONTS};{FIT};fill:%(ink)s}}
.chart .head{{font-weight:700}}.chart .end{{text-anchor:end}}.chart .value{{font-size:12px}}
.chart .s0{{fill:%(edge)s}}.chart .s1{{fill:#d9822b}}.chart path{{stroke:%(faint)s}}
"""
CSS = palette.for_page(".chart", _RULES)


@dataclass(frozen=True)
class Chart:
    rows: list[tuple[str, tuple[int, ...]]]  # A label, and a count for each series.
    is_logarithmic: bool = False

    def length(self, count: int) -> float:
        """Of a bar, from 0 to 1. On a logarithmic scale, bars begin at a half."""
        largest = max(max(counts) for _, counts in self.rows)
        if self.is_logarithmic and count:
            return math.log(2 * count) / math.log(2 * largest)
        return count / max(largest, 1)


def strength_chart(strengths: Sequence[Mapping[str, int]]) -> Chart:
    """A row for each sim2, the highest together. Edges between collections are a second series."""
    series = ["within", "between"][: 1 + any(row["between"] for row in strengths)]
    first, last = (strengths[0]["sim2"], strengths[-1]["sim2"]) if strengths else (1, 0)
    rows = []
    for sim2 in range(first, min(last + 1, first + _STRENGTH_BARS)):
        high = last if sim2 == first + _STRENGTH_BARS - 1 else sim2
        some = [row for row in strengths if sim2 <= row["sim2"] <= high]
        rows.append((_span(sim2, high), tuple(sum(row[name] for row in some) for name in series)))
    return Chart(rows, is_logarithmic=True)


def degree_chart(degrees: Sequence[Mapping[str, int]]) -> Chart:
    """Rows for 0, 1, 2–3, 4–7 and so on."""
    counts = [0] * (degrees[-1]["edges"].bit_length() + 1 if degrees else 0)
    for row in degrees:
        counts[row["edges"].bit_length()] += row["texts"]
    return Chart([(_span(1 << n >> 1, (1 << n) - 1), (count,)) for n, count in enumerate(counts)])


def chart_svg(
    chart: Chart, heading: str, value_heading: str, series: Sequence[str] = (), thousands: str = ","
) -> str:
    """An `<svg class="chart">`, or "" if there is nothing to draw. All wording is plain text.

    The headings stand over the labels and over the bars. `series` is shown where there are two.
    """
    if not chart.rows:
        return ""
    widest = max(BOLD * ems(heading), *(ems(label) for label, _ in chart.rows))
    left = math.ceil(widest * _FONT_SIZE) + 10
    room = NARROW - left - max(ems(f"{max(c):,}") for _, c in chart.rows) * _FONT_SIZE - 6
    parts = [
        f'<text class="head end" x="{left - 8}" y="14">{xml_text(heading)}</text>',
        f'<text class="head" x="{left}" y="14">{xml_text(value_heading)}</text>',
    ]
    y = 24
    for number, name in enumerate(series if len(chart.rows[0][1]) > 1 else ()):
        parts.append(f'<rect class="s{number}" x="{left}" y="{y}" width="11" height="11"/>')
        parts.append(f'<text x="{left + 16}" y="{y + 10}">{xml_text(name)}</text>')
        y += 18 + 4 * number
    top = y
    for label, counts in chart.rows:
        middle = y + len(counts) * _BAR // 2
        parts.append(f'<text class="end" x="{left - 8}" y="{middle + 4}">{label}</text>')
        for number, count in enumerate(counts):
            width = max(round(room * chart.length(count)), int(count > 0))
            value = xml_text(f"{count:,}".replace(",", thousands))
            parts.append(
                f'<rect class="s{number}" x="{left}" y="{y}" width="{width}" height="{_BAR - 1}"/>'
                f'<text class="value" x="{left + width + 5}" y="{y + 11}">{value}</text>'
            )
            y += _BAR
        y += _GAP
    return (
        f'<svg class="chart" width="{NARROW}" height="{y}" viewBox="0 0 {NARROW} {y}" role="group" '
        f'aria-label="{xml_text(f"{heading}: {value_heading}")}">{"".join(parts)}'
        f'<path d="M{left - 0.5} {top - 3}V{y - _GAP + 2}"/></svg>'
    )


def _span(low: int, high: int) -> str:
    return f"{low}–{high}" if low < high else str(low)
