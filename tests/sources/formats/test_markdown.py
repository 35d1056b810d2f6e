import json
from datetime import date

import pytest

from tests.sources.formats.reading import body, document, outcome, refusal

YAML = """---
Title: 1.10
date: 3. März 2024
aliases: [Met, /old/address/]
url: /mead/
lang: de-AT
tags: [drink]
---
# Honigwein
"""
TOML = """+++
title = "1.10"
date = 2024-03-03T10:00:00Z
aliases = "Met"
url = "/mead/"
language = "German"
tags = ["drink"]
draft = false
+++
Honigwein"""


@pytest.mark.parametrize("text", [YAML, TOML, "\ufeff" + YAML.replace("\n", "\r\n")])
def test_front_matter(text):
    found = document("a.md", text)
    assert (found.title, found.body, found.language) == ("1.10", b"Honigwein", "de")
    assert (found.url, found.published, found.aliases) == ("/mead/", date(2024, 3, 3), ("Met",))
    assert json.loads(found.metadata) == {"tags": ["drink"]}


def test_markup_is_dropped():
    text = "A *bee* and [its\nhive](hive.md).<!-- no -->\n\n- one\n- two\n\n```\na\nb\n```"
    assert body("a.md", text) == "A bee and its hive.\n\none\n\ntwo\n\na\nb"


def test_rules_are_not_front_matter():
    assert body("a.md", "---\n\nJust some prose.\n\n---\nMore.") == "Just some prose.\n\nMore."


@pytest.mark.parametrize("field", ["draft: true", "Draft: Yes", "published: false"])
def test_drafts(field):
    text = f"---\n{field}\n---\nSoon."
    assert outcome("a.md", text)[:2] == (None, None)
    assert document("a.md", text, drafts=True).body == b"Soon."


@pytest.mark.parametrize(("name", "value"), [("date", "01/02/2024"), ("language", "Elvish")])
def test_an_unusable_field_is_reported_and_costs_nothing(name, value):
    found = outcome("a.md", f"---\n{name}: {value}\n---\nText.")
    assert value in found.problem
    assert (found.document.body, json.loads(found.document.metadata)) == (b"Text.", {name: value})


def test_date_order():
    text = "---\ndate: 01/02/2024\n---\nText."
    assert document("a.md", text, date_order="dmy").published == date(2024, 2, 1)


def test_broken_front_matter_names_its_line():
    assert "line 3" in refusal("a.md", "---\ndraft: true\ntitle: Bees: a life\n---\nText.")


def test_front_matter_cannot_explode():
    levels = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12))
    assert "limit" in refusal("a.md", f"---\nk0: &k0 x\n{levels}---\nText.")


def test_half_a_character_in_front_matter_is_dropped():
    found = document("a.md", '---\nurl: "a\\ud800"\naliases: "b\\ud800"\n---\nText.')
    assert (found.url, found.aliases) == ("a", ("b",))
