"""The statistics page."""

from itertools import compress
from typing import Any

import numpy as np
from markupsafe import Markup

from indexer.hashing import find, hash_lines
from indexer.hypertext.charts import chart_svg, degree_chart, strength_chart
from indexer.hypertext.site.catalogue import File
from indexer.hypertext.site.theme import Theme
from indexer.ragged import Array, Lines


class StatisticsPage:
    """`figures` spell a term as the whole archive does, so it shows only once a shard has too."""

    def __init__(self, figures: Any) -> None:
        self._figures = figures
        self._hashes = hash_lines(Lines.of([row["term"] for row in figures.terms]))
        self._is_published = np.zeros(len(self._hashes), bool)

    def meet(self, spelling_hashes: Array) -> None:
        self._is_published |= find(self._hashes, spelling_hashes) >= 0

    def file(self, theme: Theme) -> File:
        say, figures = theme.say, self._figures
        strengths, degrees = strength_chart(figures.strengths), degree_chart(figures.degrees)
        series, thousands = (say.within, say.between), say.separators[0]
        return theme.page(
            "statistics.html",
            "statistics.html",
            say.statistics,
            "statistics",
            figures=figures,
            terms=list(compress(figures.terms, self._is_published)),
            strength_chart=Markup(chart_svg(strengths, "sim2", say.log_edges, series, thousands)),
            degree_chart=Markup(
                chart_svg(degrees, say.edges, say.documents_heading, (), thousands)
            ),
        )
