"""Dates as people write them in German and English."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from indexer.sources.records import one_line

_GERMAN_MONTHS = (
    "Januar Jänner|Februar|März Maerz Mär Mrz|April|Mai|Juni|Juli|August|September|Oktober Okt|"
    "November|Dezember Dez"
)
_GERMAN_DAYS = "Montag Mo|Dienstag Di|Mittwoch Mi|Donnerstag Do|Freitag Fr|Samstag Sa|Sonntag So"


def _with(english: list[tuple[str, ...]], german: str) -> list[tuple[str, ...]]:
    return [(*old, *new.split()) for old, new in zip(english, german.split("|"), strict=True)]


class _Names(parser.parserinfo):
    MONTHS = _with(list(parser.parserinfo.MONTHS), _GERMAN_MONTHS)  # type: ignore[assignment]
    WEEKDAYS = _with(list(parser.parserinfo.WEEKDAYS), _GERMAN_DAYS)  # type: ignore[assignment]
    JUMP = [*parser.parserinfo.JUMP, "um", "uhr", "den"]  # noqa: RUF012

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """An archive's 1.3.65 lies in the past, where dateutil would take the nearer century."""
        full = super().convertyear(year, century_specified)
        return full - 100 if full != year and full > date.today().year + 1 else full


_PARSER = parser.parser(_Names())
_NO_YEAR = datetime(1, 1, 1)
_LONGEST = 100  # Characters.

# Days that are written as a count: its form, its start, and its steps a day.
_COUNTS = (
    (r"\d{5}(\.\d+)?", date(1899, 12, 30), 1),  # A spreadsheet's date, unformatted.
    (r"-?\d{9,10}(\.\d+)?", date(1970, 1, 1), 86_400),
    # As JavaScript and pandas write, unless it reads as YYYYMMDDhhmm.
    (r"(?!(19|20)\d\d(0[1-9]|1[012])\d{6}$)-?\d{11,13}(\.\d+)?", date(1970, 1, 1), 86_400_000),
)


@lru_cache(maxsize=1 << 14)
def parse_date(text: str, order: str | None = None) -> date:
    """The day as written, whatever the time zone. A bare year or month means its first day.

    `order`, "dmy" or "mdy", decides what 01/02/2024 means. Raises ValueError.
    """
    text = one_line(text)
    for form, start, steps in _COUNTS:
        if re.fullmatch(form, text):
            return start + timedelta(float(text) // steps)
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    readings = set()
    with suppress(ValueError, ArithmeticError):
        readings = _readings(text, order) if len(text) <= _LONGEST else set()
    if len(readings) > 1:
        raise ValueError(f"the date {text!r} may be day or month first; pass --date-order dmy|mdy")
    if not readings or (day := readings.pop()).year == _NO_YEAR.year:
        raise ValueError(f"cannot read the date {text[:60]!r}; write it as YYYY-MM-DD")
    return day


def _readings(text: str, order: str | None) -> set[date]:
    text = text.removesuffix(".0")  # A data frame's 1984.0.
    if re.fullmatch(r"\d{3}|\d{6}", text):  # 201203 may be a month, or a day in three orders.
        return set()
    # dateutil would take "03.2024", "2024.03" and the end of "1. 2. 2024" for decimal numbers.
    text = re.sub(r"(?<=\d\.) (?=\d)", "", text)
    if re.fullmatch(r"\d\d?[./]\d{4}|\d{4}\.\d\d", text):
        text = "-".join(sorted(re.split("[./]", text), key=len, reverse=True))
    day_first = [order == "dmy"] if order else [False, True]
    if re.match(r"\D*\d{4}", text):
        day_first = [False]
    elif re.match(r"\D*\d\d?\.", text):
        day_first = [True]
    days = {_PARSER.parse(text, _NO_YEAR, ignoretz=True, dayfirst=one).date() for one in day_first}
    # In "1-2 March 2024", dateutil takes the 1 for the year and 2024 for a time.
    years = re.findall(r"(?<![\d+-])[12]\d{3}\b", text)
    return {day for day in days if not years or str(day.year) in years}
