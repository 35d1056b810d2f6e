"""Dates as people write them in German and English."""

import re
from contextlib import suppress
from datetime import date, datetime

from dateutil import parser

_GERMAN_MONTHS = (
    "Januar Jänner|Februar|März Mär Mrz|April|Mai|Juni|Juli|August|September|Oktober Okt|November|"
    "Dezember Dez"
)
_GERMAN_DAYS = "Montag Mo|Dienstag Di|Mittwoch Mi|Donnerstag Do|Freitag Fr|Samstag Sa|Sonntag So"


def _with(english: list[tuple[str, ...]], german: str) -> list[tuple[str, ...]]:
    return [(*old, *new.split()) for old, new in zip(english, german.split("|"), strict=True)]


class _Names(parser.parserinfo):
    MONTHS = _with(list(parser.parserinfo.MONTHS), _GERMAN_MONTHS)  # type: ignore[assignment]
    WEEKDAYS = _with(list(parser.parserinfo.WEEKDAYS), _GERMAN_DAYS)
    JUMP = [*parser.parserinfo.JUMP, "um", "uhr", "den"]  # noqa: RUF012


_PARSER = parser.parser(_Names())
_NO_YEAR = datetime(1, 1, 1)


def parse_date(text: str, order: str | None = None) -> date:
    """The day as written, whatever the time zone. A bare year or month means its first day.

    `order`, "dmy" or "mdy", decides what 01/02/2024 means. Raises ValueError.
    """
    text = text.strip()
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    day_first = [order == "dmy"] if order else [False, True]
    if re.match(r"\d{4}", text):
        day_first = [False]
    elif re.match(r"\d\d?\.", text):
        day_first = [True]
    try:
        readings = {
            _PARSER.parse(text, _NO_YEAR, ignoretz=True, dayfirst=first).date()
            for first in day_first
        }
    except (ValueError, ArithmeticError):
        readings = {_NO_YEAR.date()}
    if len(readings) > 1:
        raise ValueError(f"the date {text!r} may be day or month first; pass --date-order dmy|mdy")
    if (day := readings.pop()).year == _NO_YEAR.year:
        raise ValueError(f"cannot read the date {text[:60]!r}; write it as YYYY-MM-DD")
    return day
