"""Every recipe of docs/cookbook.md, as it is printed there."""

import re
from collections import Counter

import pytest

from tests.samples import ROOT, generated

PAGE = (ROOT / "docs" / "cookbook.md").read_text("utf-8")
TABLE, BOX, QUICK_BOX, YEAR, ORPHANS, HUBS = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def site(index):
    index.sql(TABLE)
    for number, record in enumerate([*generated(80, subjects=2), {"title": "", "text": "Qzx"}]):
        index.sql(
            "INSERT INTO articles VALUES (%s, %s, %s, date '2015-01-01' + 30 * %s, false)",
            [number, record["title"], record["text"], number],
        )
    index.run(collection="articles", query=re.search('--query "(.*)"', PAGE)[1], language="en")
    return index


def test_the_box_shows_nothing_hidden_and_still_fills(site):
    def box(query):
        return [row["id"] for row in site.sql(query)]

    best = [int(row["key"]) for row in site.similar(7, k=40)]
    site.sql("UPDATE articles SET withdrawn = true WHERE id = %s", [best[0]])
    site.sql("UPDATE articles SET goes_live = now() + '1 day' WHERE id = %s", [best[1]])
    site.sql("DELETE FROM articles WHERE id = %s", [best[2]])
    assert box(BOX) == box(QUICK_BOX) == best[3:8]
    site.sql("UPDATE articles SET withdrawn = true WHERE id = ANY(%s)", [best[:25]])
    assert box(BOX) == best[25:30]
    site.sql("UPDATE articles SET withdrawn = true")
    assert box(BOX) == []


def test_the_year_the_orphans_and_the_hubs(site):
    near = [row["key"] for row in site.similar(7, k=80) if abs(int(row["key"]) - 7) * 30 <= 365]
    assert [row["key"] for row in site.sql(YEAR)] == near[:5] != []
    keys = {row["id"]: row["key"] for row in site.documents()}
    inbound = Counter(keys[row["target_id"]] for row in site.sql("TABLE indexer.links"))
    assert [row["key"] for row in site.sql(ORPHANS)] == sorted({*keys.values()} - {*inbound}) != []
    hubs = sorted(inbound.items(), key=lambda hub: (-hub[1], hub[0]))[:10]
    assert [(row["key"], row["links"]) for row in site.sql(HUBS)] == hubs


def test_sqlalchemy_and_the_data_frame(site, url):
    alchemy, frame = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    names = {"url": url}
    try:
        exec(alchemy, names)
        assert [row.key for row in names["related"]] == [row["key"] for row in site.similar(7, 5)]
        pytest.importorskip("pandas")
        exec(frame, names)
        related = site.sql("SELECT 1 FROM indexer.links WHERE kind = 'related'")
        assert names["by_relation"]["count"].sum() == len(related) > 0
    finally:
        names["engine"].dispose()
