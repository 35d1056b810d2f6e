from datetime import date

import pytest

from indexer.sources.dates import parse_date

SPELLINGS = """
    2024-03-01 | 2024-03-01T23:30:00-08:00 | 2024-03-01 00:10:00 UTC | 20240301 | 2024/3/1
    01.03.2024 | 1.3.24 | 1. 3. 2024 | 01.03.2024 14:30 | 01.03.2024, 14:30 Uhr | Fr, 01.03.2024
    1. März 2024 | 1. Mrz. 2024 | Freitag, den 1. März 2024 um 14:30 Uhr | 1.\xa0Ma\u0308rz 2024
    March 1st, 2024 | 1 Mar 2024 | 01-Mar-24 | Fri, 01 Mar 2024 23:00:00 -0800
    März 2024 | 2024-03 | 03.2024 | 03/2024 | 1709294400 | 1709294400.5 | 1709294400000 | 45352
    202403011430 | 20240301143000 | 2024.03 | 3.2024 | 20240301.0 | 1 Mar 24 10:00 +1000
"""


@pytest.mark.parametrize("line", SPELLINGS.strip().splitlines())
def test_spellings(line):
    spellings = line.split("|")
    assert {text: parse_date(text) for text in spellings} == dict.fromkeys(
        spellings, date(2024, 3, 1)
    )


def test_a_year_and_a_time_before_1970():
    assert parse_date("1984") == parse_date("1984.0") == date(1984, 1, 1)
    assert parse_date("-315619200000") == date(1960, 1, 1)


def test_a_year_of_two_digits_is_next_year_at_the_latest():
    now = date.today().year
    for year in now - 98, now - 60, now, now + 1:
        assert parse_date(f"1.3.{year % 100:02}") == date(year, 3, 1)
    assert parse_date(f"1.3.{now + 30}") == date(now + 30, 3, 1)


@pytest.mark.parametrize(
    "text", ["201203", "010324", "100", "14/2024", "1.-3. März 2024", "1-2 March 2024"]
)
def test_digits_and_ranges_are_not_guessed(text):
    with pytest.raises(ValueError, match="cannot read the date"):
        parse_date(text)


def test_slashes_are_never_guessed():
    for text in "01/02/2024", "01-02-2024", "1/2/24 10:00":
        with pytest.raises(ValueError, match="--date-order"):
            parse_date(text)
        assert parse_date(text, "dmy") == date(2024, 2, 1)
        assert parse_date(text, "mdy") == date(2024, 1, 2)
    assert parse_date("13/02/2024") == parse_date("02/13/2024") == date(2024, 2, 13)
    assert parse_date("2024/02/01", "dmy") == parse_date("1.2.2024", "mdy") == date(2024, 2, 1)


@pytest.mark.parametrize(
    "text", ["", "soon", "1. März", "14:30", "31.02.2024", "2024-13-01", "17", "9" * 30, "1 " * 999]
)
def test_what_is_no_date(text):
    with pytest.raises(ValueError, match="cannot read the date"):
        parse_date(text)
