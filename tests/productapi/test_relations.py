"""Whether two types go together: the method, the route, the tool and the page."""

import random

import pytest

from ingest import catalog
from ingest.models import SampleType
from productapi.analysis import relation
from productapi.analysis.series import Series
from productapi.queries import relations, types
from productapi.queries.ranges import last_days
from tests.support.console import chart, type_path, words
from tests.support.days import daily
from tests.support.intimate import DRINKS
from tests.support.mcp import call

DAYS = list(range(200))
EVENTS = sorted(random.Random(1).sample(range(3, 199), 40))
PAIR = {"type": catalog.HRV, "with": DRINKS}


def compared(value_on, events, days_later=0):
    chance = random.Random(2)
    series = Series(DAYS, [value_on(day) + chance.gauss(0, 1) for day in DAYS])
    groups = relation.split(Series(events, [1] * len(events)), is_occasional=True).groups
    return relation.difference(series, groups, days_later)


def test_a_difference_is_found_on_its_own_day_beneath_drift_and_weekends():
    def value_on(day):
        return day / 20 + 8 * (day % 7 > 4) - 10 * (day - 1 in EVENTS)

    assert compared(value_on, EVENTS, days_later=1)[:3] == ("lower", pytest.approx(-10, abs=0.7), 40)


def test_sharing_weekends_or_a_season_is_no_relation():
    mostly_weekends = sorted({day for day in DAYS if day % 7 > 4 and day % 3} | set(EVENTS[::3]))
    assert compared(lambda day: 20 * (day % 7 > 4), mostly_weekends).verdict == "noClearDifference"
    mostly_late = sorted({day for day in DAYS if day > 120 and day % 3} | set(EVENTS[::3]))
    assert compared(lambda day: day / 10, mostly_late).verdict == "noClearDifference"


@pytest.mark.parametrize("events", [[], EVENTS[:13], DAYS[::7]])
def test_few_events_or_only_one_weekday_are_too_little_data(events):
    assert compared(lambda day: 20 * (day in events), events).verdict == "tooLittleData"


@pytest.fixture
def drinks(phone):
    """HRV is 50, and 32 on the day after a drink."""
    phone.send(*daily(catalog.HRV, lambda age: 50 - 18 * (age + 1 in EVENTS), DAYS))
    phone.send(*daily(DRINKS, lambda age: 3, EVENTS))
    others = EVENTS[-1] - EVENTS[0] + 1 - 40
    return f"is 18 ms lower after days with Alcoholic Drinks (40 days) than after others ({others})."


def test_the_route_and_the_tool_say_the_same(drinks, reader):
    answer = reader.json("/v1/relation", **PAIR)
    assert answer["relation"]["nextDay"]["difference"] == pytest.approx(-18)
    assert drinks in answer["text"] and "does not show a cause" in answer["text"]
    assert drinks in str(call(reader, "get_relation", type=catalog.HRV, with_type="alcoholic drinks"))


@pytest.mark.parametrize(
    ("changed", "problem"),
    [
        ({"with": "beer"}, "with is the unknown type"),
        ({"with": catalog.HRV}, "another type"),
        ({"type": catalog.ECG}, "no daily values"),
        ({"firstDay": "2024-02-01", "lastDay": "2024-01-01"}, "must not be after"),
    ],
)
def test_a_bad_question_is_refused(reader, changed, problem):
    assert problem in reader.get("/v1/relation", **PAIR | changed).json()["error"]


def test_an_overlay_has_bars_and_the_sentence_either_way_round(drinks, console, person):
    keys = dict(SampleType.objects.values_list("identifier", "pk"))
    for drawn, over in ((catalog.HRV, DRINKS), (DRINKS, catalog.HRV)):
        assert drinks in words(console.get(type_path(person, drawn), {"over": keys[over]}))
        overlay = chart(console, person, drawn, over=keys[over])["series"][-1]
        assert overlay["bars"] == (over == DRINKS)


def test_hidden_drinks_are_like_none(drinks, person):
    person.hides_intimate = True
    pair = [types.find(person, identifier) for identifier in (catalog.HRV, DRINKS)]
    found = relations.between(person, *pair, last_days(person, 365))
    assert found.next_day == relations.DayDifference("tooLittleData", None, 0, 0)
