"""The European guideline's mean of home blood pressure."""

import pytest

from tests.support import factories
from tests.support.console import words
from tests.support.factories import DAY, HOUR, MINUTE, T0

TIMES = (7 * HOUR, 7 * HOUR + MINUTE, 19 * HOUR, 19 * HOUR + MINUTE)


def measure(phone, days, **fields):
    """Four readings a day: 160/100 on day 0, and 130/80 on the others."""
    readings = []
    for day in days:
        pair = (160, 100) if day == 0 else (130, 80)
        for time in TIMES:
            readings += factories.pressure(*pair, T0 + day * DAY + time, **fields)
    phone.send(*readings)


def report(console, person):
    return words(
        console.get(f"/admin/people/{person.pk}/report/", {"from": "2024-06-01", "to": "2024-06-30"})
    )


@pytest.mark.parametrize("days", [(0, 1, 2, 3), (0, 2, 4, 6)])
def test_a_short_run_has_a_mean_without_its_first_day(console, person, phone, days):
    measure(phone, days)
    page = report(console, person)
    assert "138/85 mean of 16 readings Without the first day 130/80 mean of 12 readings" in page


def test_a_second_apps_copies_do_not_make_twelve_readings(console, person, phone):
    measure(phone, (0, 1, 2))
    measure(phone, (0, 1, 2), sourceName="Diary")
    page = report(console, person)
    assert "too few for the European guideline's mean" in page
    assert "Without the first day" not in page


def test_eight_days_have_only_the_plain_means(console, person, phone):
    measure(phone, (0, 1, 2, 7))
    page = report(console, person)
    assert "Each reading counts alike" in page
    assert "guideline" not in page
