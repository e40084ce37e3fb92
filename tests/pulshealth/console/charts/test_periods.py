"""Stepping between periods, and what a headline says of the one before."""

import html
import re

import pytest

from ingest import catalog
from tests.support import factories
from tests.support.console import chart, type_path, words
from tests.support.days import daily


def step(console, path, query, label):
    link = re.search(f'aria-label="{label}" href="([^"]+)"', console.get(path + query).text)
    return html.unescape(link[1])


@pytest.mark.parametrize("march", ["?period=month&until=2024-03-31", "?from=2024-03-01&until=2024-03-31"])
def test_before_march_comes_february(console, person, phone, march):
    for day, kilograms in (("2024-01-31", 60), ("2024-02-01", 70), ("2024-03-01", 80)):
        phone.send(factories.quantity(kilograms, factories.ms(day), type=factories.WEIGHT))
    path = type_path(person, factories.WEIGHT)
    assert console.get(f"{path}chart/{march}").json()["detail"] == "In the 29 days before: 70 kg on average"
    february = step(console, path, march, "Earlier")
    assert "1 Feb 2024 – 29 Feb 2024" in words(console.get(path + february))
    assert "1 Mar 2024 – 31 Mar 2024" in words(console.get(path + step(console, path, february, "Later")))


def test_a_years_first_bar_agrees_with_what_it_opens(console, person, phone):
    # 2025 began on a Wednesday.
    for day, steps in (("2024-12-30", 9000), ("2025-01-01", 1000), ("2025-01-02", 3000)):
        phone.send(factories.quantity(steps, factories.ms(day)))
    year = chart(console, person, factories.STEPS, period="year", until="2025-12-31")
    assert (year["labels"][0], year["series"][0]["values"][0]) == ("1 Jan 2025", 2000)
    assert console.get(year["links"][0].replace("?", "chart/?")).json()["headline"] == "2,000 a day"


@pytest.mark.parametrize(("rise", "said"), [(0.1, "About the same as in the 7 days"), (9, "Up from 51")])
def test_a_difference_within_the_noise_is_about_the_same(console, person, phone, rise, said):
    phone.send(*daily(catalog.HRV, lambda age: 48 + age % 7 + rise * (age < 7), range(14)))
    assert said in chart(console, person, catalog.HRV, period="week")["detail"]


def test_a_past_year_of_workouts_has_its_own_total(console, person, phone):
    phone.send(factories.workout(factories.ms("2020-05-01")), factories.workout(factories.ms("2024-05-01")))
    page = console.get(f"/admin/people/{person.pk}/workouts/", {"year": 2020, "show": "count"}).text
    assert "1 in 2020" in page and "so far this year" not in page


def test_the_overview_leaves_out_an_empty_tile_and_the_sleep_goal(console, person, phone):
    long_ago = factories.ms("2020-05-01")
    phone.send(factories.quantity(500, long_ago), factories.quantity(8, type=catalog.SLEEP_GOAL, unit="hr"))
    page = words(console.get(f"/admin/people/{person.pk}/"))
    assert "Steps" in page and "Steps None" not in page and "Duration Goal" not in page


def test_a_sentence_that_ends_in_an_abbreviation_has_one_full_stop(console, person, phone):
    breathing = "HKQuantityTypeIdentifierRespiratoryRate"
    for day, rate in (("2024-02-01", 13), ("2024-03-01", 14), ("2024-03-02", 16)):
        phone.send(factories.quantity(rate, factories.ms(day), type=breathing, unit="count/min"))
    path = f"{type_path(person, breathing)}chart/?period=month&until=2024-03-31"
    assert "16 pro Min. Nur 1" in console.get(path, HTTP_ACCEPT_LANGUAGE="de").json()["detail"]
