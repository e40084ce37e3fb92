"""What a later delivery does to an earlier one."""

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.senders.auto_export.grouping import Grouping
from ingest.store import deliveries
from ingest.store.changes import latest_version
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.bodies import RANGE, at, export, steps
from tests.support.clients import Phone
from tests.support.state import assert_equals_rebuild, days

HOURS = {"08:00": 1000, "09:00": 2000, "17:00": 500}


@pytest.mark.parametrize("route", b.EVERYTHING)
def test_the_same_records_again_change_nothing(phone, person, route):
    body = b.EVERYTHING[route]
    count = b.deliver(phone, route, body)["accepted"]
    version = latest_version(person.pk)
    # The second is another body, and so no replay.
    for again in (body, body if route == b.READINGS else body | {"timestamp": "later"}):
        assert b.deliver(phone, route, again) == {"duplicates": count}
    assert latest_version(person.pk) == version


def test_a_growing_total_replaces_itself_and_a_replay_does_not_undo_that(phone, person):
    early = steps({"00:00": 195.9}, source="iPhone")
    export(phone, early, grouping="Days")
    assert export(phone, steps({"00:00": 8699}, source="Watch|iPhone"), grouping="Days") == {
        "accepted": 1,
        "replaced": 1,
    }
    export(phone, early, grouping="Days")
    assert days(person) == {"2024-06-10": 8699}


@pytest.mark.parametrize(
    ("deliveries", "expected"),
    [
        ([({"00:00": 9000}, "Days"), (HOURS, "Hours")], 9000),
        ([(HOURS, "Hours"), ({"00:00": 3000}, "days")], 3500),
        ([(HOURS, "Hours"), ({"09:01": 7, "09:59": 8}, "minutes")], 3500),
        ([({"09:01": 7, "10:01": 8}, "minutes"), ({"09:00": 20}, "Hours")], 28),
        # Without the header, or with one that says nothing.
        ([({"00:00": 195.9}, None), (HOURS, None)], 3500),
        ([(HOURS, None), ({"00:00": 3600}, "Default")], 3600),
        ([(HOURS, "Hours"), (HOURS | {"17:00": 900}, None)], 3900),
        ([({"09:01": 7, "09:02": 8}, None), ({"09:00": 15}, None)], 15),
        # One minute of a batch, which happens to start an hour or the day.
        ([({"09:01": 70, "09:02": 80}, None), ({"09:00": 5}, None)], 155),
        ([({"09:01": 70, "09:02": 80}, None), ({"00:00": 5}, "None")], 155),
        ([({"09:00": 100}, None), ({"09:05": 50, "09:06": 20}, None)], 170),
        # The header names a grouping, though summarising is off.
        ([({"09:00:07": 10, "09:20:31": 20}, "Days"), ({"09:40:02": 30}, "Days")], 60),
        ([({"09:00:07": 10, "09:20:31": 20}, None), ({"09:00": 35}, "Hours")], 35),
    ],
)
def test_of_several_resolutions_the_largest_total_counts(phone, person, deliveries, expected):
    for values, grouping in deliveries:
        export(phone, steps(values), grouping=grouping)
    assert days(person) == {"2024-06-10": expected}
    assert_equals_rebuild(person)


def test_single_samples_of_a_watch_and_a_phone_are_not_added(phone, person):
    export(
        phone,
        steps({"09:00:07": 600, "09:00:08": 5}, source="Watch"),
        steps({"09:02:11": 550, "15:00:01": 40}, source="iPhone"),
    )
    assert days(person) == {"2024-06-10": 645}


def test_two_samples_in_one_second_are_both_kept(phone, person):
    water = b.metric("dietary_water", "mL", {"09:00": 250})
    water["data"] *= 2
    export(phone, water, grouping="Hours")
    assert days(person, f"{f.Q}DietaryWater") == {"2024-06-10": 500}


def test_after_travel_a_day_keeps_its_date(phone, person, console):
    export(phone, steps({at("00:00", 9, "+0200"): 1, at("00:00", 10, "+0200"): 2}), grouping="Days")
    export(phone, steps({at("00:00", 10, "-0700"): 30}), grouping="Days")
    assert days(person) == {"2024-06-09": 1, "2024-06-10": 30}


def test_a_days_bucket_keeps_its_date_when_the_zone_is_set_later(phone, person):
    export(phone, steps({"00:00": 8000}), b.weight({"00:00": 70}), grouping="Days")
    type(person).objects.update(time_zone="America/Los_Angeles")
    assert_equals_rebuild(person)
    assert (days(person), days(person, f.WEIGHT)) == ({"2024-06-10": 8000}, {"2024-06-10": 70})


def test_a_days_total_invents_no_hours(phone, reader):
    export(phone, steps({"00:00": 8000}), grouping="Days")
    assert reader.json("/v1/metrics/buckets", types=f.STEPS, every="hour", **RANGE)["metrics"] == []


@pytest.mark.parametrize(("grouping", "dates"), [("Weeks", [3]), (None, [3, 10, 17])])
def test_weekly_totals_are_not_taken_for_days(phone, person, grouping, dates):
    answer = export(phone, steps({at("00:00", day): 60_000 for day in dates}), grouping=grouping)
    assert "set Time Grouping" in answer["reasons"][0]["reason"] and days(person) == {}


def test_a_night_that_grew_replaces_itself(phone, person):
    export(
        phone,
        b.night(**b.TOTALS | {"sleepEnd": at("02:00"), "totalSleep": 3, "core": 3, "deep": 0, "rem": 0}),
    )
    export(phone, b.night(**b.TOTALS | {"sleepStart": at("22:50", 9)}))
    assert days(person, f.SLEEP) == {"2024-06-10": 420}


@settings(max_examples=40)
@given(
    st.dictionaries(st.integers(0, 2879), st.integers(1, 99), min_size=1, max_size=8),
    st.lists(st.sampled_from(["Minutes", "Hours", "Days", "phone"]), min_size=1, max_size=4),
)
def test_the_same_walks_sent_in_any_ways_count_once(db, monkeypatch, by_minute, ways):
    monkeypatch.setattr(deliveries, "SLICE", 3)
    lines = [
        f.quantity(count, f.T0 + minute * f.MINUTE + 5000, 30_000) for minute, count in by_minute.items()
    ]

    def grouped(minutes):
        found = {}
        for minute, count in sorted(by_minute.items()):
            day, first = divmod(minute // minutes * minutes, 1440)
            date = at(f"{first // 60:02}:{first % 60:02}", 10 + day)
            found[date] = found.get(date, 0) + count
        return found

    with transaction.atomic():
        phone = Phone(person := f.PersonFactory())
        for way in ways:
            if way == "phone":
                phone.send(*lines)
            else:
                export(phone, steps(grouped({"Minutes": 1, "Hours": 60, "Days": 1440}[way])), grouping=way)
            assert days(person) == pytest.approx({date[:10]: count for date, count in grouped(1440).items()})
        assert_equals_rebuild(person)
        transaction.set_rollback(True)


def test_a_minute_that_was_stored_under_another_name_counts_once(phone, person, monkeypatch):
    """Version 1.1 named a bucket by its start alone."""
    with monkeypatch.context() as earlier:
        places = Grouping.places
        earlier.setattr(Grouping, "places", lambda *args: [(*span, span[0]) for *span, _ in places(*args)])
        export(phone, steps({"09:01": 7, "09:02": 8}), grouping="Minutes")
    export(phone, steps({"09:02": 9, "09:03": 1}), grouping="Minutes")
    assert days(person) == {"2024-06-10": 17}
