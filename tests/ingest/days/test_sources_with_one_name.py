"""A new watch has the old one's name. A file knows only that name, so its rows may be from either."""

import pytest

from tests.support import exports, factories
from tests.support.bodies import RANGE
from tests.support.factories import DAY, HOUR, MINUTE, SLEEP, T0, WATCH, quantity
from tests.support.state import assert_equals_rebuild, days

OLD_WATCH = WATCH | {"sourceBundleID": "com.apple.health.old"}
NEW_WATCH = WATCH | {"sourceBundleID": "com.apple.health.new"}
TEN = T0 + 10 * HOUR


@pytest.fixture(params=["old new file", "new old file", "file old new"])
def arrive(request, phone, load, person):
    def in_order(old, new, file):
        steps = {
            "old": lambda: phone.send(*old),
            "new": lambda: phone.send(*new),
            "file": lambda: load(*file),
        }
        for name in request.param.split():
            steps[name]()
        assert_equals_rebuild(person)

    return in_order


def test_a_file_completes_the_new_watchs_night(arrive, person, reader):
    def asleep(start):
        return exports.record("HKCategoryValueSleepAnalysisAsleepCore", start, 4 * HOUR, SLEEP, None)

    arrive(
        old=[factories.sleep(3, T0 - 30 * DAY, T0 - 30 * DAY + HOUR, OLD_WATCH)],
        new=[factories.sleep(3, T0, T0 + 4 * HOUR, NEW_WATCH)],
        file=[asleep(T0), asleep(T0 + 4 * HOUR)],
    )
    assert days(person, SLEEP)["2024-06-10"] == 480
    assert [night["asleepMinutes"] for night in reader.json("/v1/sleep/daily", **RANGE)["nights"]] == [480]


def test_a_files_condensed_steps_are_a_version_of_the_new_watchs(arrive, person):
    arrive(
        old=[quantity(5, TEN - DAY, MINUTE, **OLD_WATCH)],
        new=[quantity(900, TEN, 10 * MINUTE, **NEW_WATCH)],
        file=[exports.record(1000, TEN, HOUR, device=exports.WATCH)],
    )
    assert days(person) == {"2024-06-09": 5, "2024-06-10": pytest.approx(1000)}


def test_two_watches_worn_at_once_do_not_add_up(arrive, person):
    arrive(
        old=[quantity(500, TEN + 5 * MINUTE, 10 * MINUTE, **OLD_WATCH)],
        new=[quantity(600, TEN, 10 * MINUTE, **NEW_WATCH)],
        file=[exports.record(40, TEN + HOUR, MINUTE, device=exports.WATCH)],
    )
    assert days(person) == {"2024-06-10": pytest.approx(600 + 250 + 40)}


def test_blood_pressures_keep_their_pairs_and_their_source(arrive, reader):
    def exported(systolic, diastolic, start):
        halves = factories.pressure(systolic, diastolic, start)
        return [
            exports.record(half["value"], start, 0, half["type"], "mmHg", sourceName="My Cuff")
            for half in halves
        ]

    arrive(
        old=factories.pressure(110, 70, TEN - DAY, sourceName="My\xa0Cuff", sourceBundleID="old"),
        new=factories.pressure(120, 80, TEN, sourceName="My Cuff", sourceBundleID="new"),
        file=exported(120, 80, TEN) + exported(130, 85, TEN + HOUR),
    )
    readings = reader.json("/v1/blood-pressure", **RANGE)["readings"]
    assert [(reading["systolic"], reading["diastolic"], reading["source"]) for reading in readings] == [
        (110, 70, "My\xa0Cuff"),
        (120, 80, "My Cuff"),
        (130, 85, "My Cuff"),
    ]
