"""The pages that list documents: the front page, the topics and the A to Z."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from indexer.hypertext.site import addresses
from indexer.hypertext.site.catalogue import Entry, File, Topic
from indexer.hypertext.site.theme import Theme

PAGE_SIZE = 240

_CENTRAL = 6
_FIRST_LETTER = "a-z/index.html"
_NO_LETTER = "#"
_FIRST_IDEOGRAPH = "\u2e80"  # From here on, scripts have too many signs for a row of initials.
_NEARBY_PAGES = 2
_TAB_LENGTH = 12
_DIGITS = re.compile(r"\d+")
_LEADING_SIGNS = re.compile(r"^[\W_]+")


class Tab(NamedTuple):
    address: str
    name: str
    is_current: bool


def pages(theme: Theme, entries: Iterable[Entry], topics: Sequence[Topic]) -> Iterator[File]:
    """`topics` are those of the top level."""
    ordered = sorted(entries, key=_order)
    places = {entry.address: place for place, entry in enumerate(ordered)}
    assigned = {entry.address for topic in topics for entry in topic.members}
    others = Topic(0, theme.say.no_topic, [], [e for e in ordered if e.address not in assigned])
    front = {"topics": topics, "others": others.members, "others_address": others.address}
    yield theme.page("front.html", "index.html", "", "topics", total=len(ordered), **front)
    yield theme.page("search.html", "search.html", theme.say.search, "search")
    yield from _a_to_z(theme, ordered)
    children = [child for topic in topics for child in topic.children]
    for topic in [*topics, *children, *[others] * bool(topics and others.members)]:
        members = sorted(topic.members, key=lambda entry: places[entry.address])
        has_central = topic is not others and len(members) > 3 * _CENTRAL
        central = topic.members[:_CENTRAL] if has_central else []
        for address, part, tabs in _paged(topic.address, members):
            values = {"central": central, "members": part, "is_first": address == topic.address}
            yield theme.page(
                "topic.html", address, topic.label, "topics", topic=topic, pages=tabs, **values
            )


def _a_to_z(theme: Theme, ordered: list[Entry]) -> Iterator[File]:
    """One page for a small archive, and otherwise pages for each letter."""

    def page(address: str, heading: str, **values: object) -> File:
        return theme.page("letter.html", address, heading, "a-z", **values)

    groups = groupby(ordered, lambda entry: _initial(_name(entry)))
    sections = [(letter.upper(), f"{ord(letter):x}", list(group)) for letter, group in groups]
    if len(ordered) <= PAGE_SIZE:
        letters = [Tab(f"{_FIRST_LETTER}#{anchor}", name, False) for name, anchor, _ in sections]
        yield page(_FIRST_LETTER, theme.say.a_to_z, letters=letters, sections=sections, pages=[])
        return
    firsts = [_FIRST_LETTER, *(addresses.of_letter(chr(int(one[1], 16))) for one in sections[1:])]
    for first, (name, anchor, members) in zip(firsts, sections, strict=True):
        letters = [Tab(to, one[0], to == first) for to, one in zip(firsts, sections, strict=True)]
        for address, part, tabs in _paged(first, members):
            shown = [(name, anchor, part)]
            yield page(
                address, f"{theme.say.a_to_z}: {name}", letters=letters, sections=shown, pages=tabs
            )


def _paged(first: str, entries: list[Entry]) -> Iterator[tuple[str, list[Entry], list[Tab | None]]]:
    """Each page's address and entries, and tabs named after first titles. None is a gap."""
    parts = [entries[start : start + PAGE_SIZE] for start in range(0, len(entries), PAGE_SIZE)]
    names = [_tab_name(part[0]) for part in parts]
    tenths = {round(step * (len(parts) - 1) / 10) for step in range(11)}
    for current, part in enumerate(parts):
        tabs: list[Tab | None] = []
        for number, name in enumerate(names if len(parts) > 1 else []):
            if number in tenths or abs(number - current) <= _NEARBY_PAGES:
                tabs.append(Tab(addresses.of_page(first, number), name, number == current))
            elif tabs[-1]:
                tabs.append(None)
        yield addresses.of_page(first, current), part, tabs


def _tab_name(entry: Entry) -> str:
    title = _LEADING_SIGNS.sub("", entry.title) or entry.title
    return title if len(title) <= _TAB_LENGTH else f"{title[:_TAB_LENGTH].rstrip()}…"


def _name(entry: Entry) -> str:
    return _LEADING_SIGNS.sub("", addresses.plain(entry.title))


def _initial(name: str) -> str:
    return name[0] if name[:1].isalpha() and name[0] < _FIRST_IDEOGRAPH else _NO_LETTER


def _order(entry: Entry) -> tuple[bool, str, str, str]:
    """Letters first, and numbers by their value."""
    name = _name(entry)
    padded = _DIGITS.sub(lambda digits: digits[0].zfill(12), name)
    return _initial(name) == _NO_LETTER, padded, entry.title, entry.address
