"""A sender's rows beside the PulsHealth app's and an export's, and in the rest of the product."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

from ingest import catalog
from ingest.importing import undo
from ingest.models import Import
from ingest.store import erase
from ingest.takeout.archive import takeout
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.alerts import watch
from tests.support.bodies import RANGE, export, iso, steps
from tests.support.clients import Phone, Reader
from tests.support.state import assert_equals_rebuild, days, row_counts
from tests.support.takeouts import import_takeout

WALK, WEIGH_IN, BEDTIME = f.T0 + 10 * f.HOUR + 55 * f.MINUTE, f.T0 + 7 * f.HOUR + 802_000, f.T0 - f.HOUR


@pytest.mark.parametrize("order", ["".join(order) for order in permutations("sip")] + ["si", "is"])
@pytest.mark.parametrize("sender", ["hours", "days", "unsummarised", "android"])
def test_nothing_counts_twice_in_any_order(phone, reader, person, load, sender, order):
    totals = b.night(**b.TOTALS | {"totalSleep": 7.5, "core": 7.5, "deep": 0, "rem": 0, "awake": 0})
    stage = b.night(startDate=b.at("23:00", 9), endDate=b.at("06:30"), value="Core", source="Wrist")
    send = {
        "hours": lambda: export(
            phone,
            steps({"10:00": 300, "11:00": 300}),
            b.weight({"07:00": 72.5}),
            totals,
            workouts=[b.RUN],
            grouping="Hours",
        ),
        "days": lambda: export(
            phone, steps({"00:00": 600}), b.weight({"00:00": 72.5}), totals, workouts=[b.RUN]
        ),
        "unsummarised": lambda: export(
            phone, steps({"10:55": 600, "10:55:01": 0}), b.weight({"07:13:22": 72.5}), stage, workouts=[b.RUN]
        ),
        "android": lambda: b.connect(
            phone,
            steps=[b.total(600, iso("00:00"), iso("12:00"))],
            weight=[{"time": "2024-06-10T07:13:22Z", "kilograms": 72.5}],
            sleep=[{"session_end_time": iso("06:30"), "duration_seconds": 27000, "stages": []}],
            exercise=[{"type": "56", "start_time": iso("08:00"), "end_time": iso("08:30")}],
        ),
    }[sender]
    ways = {
        "s": send,
        "i": lambda: load(
            x.record(600, WALK, 10 * f.MINUTE),
            x.record(72.5, WEIGH_IN, type=f.WEIGHT, unit="kg"),
            x.record("HKCategoryValueSleepAnalysisAsleepCore", BEDTIME, 450 * f.MINUTE, f.SLEEP, None),
            x.workout(),
        ),
        "p": lambda: phone.send(*synced),
    }
    synced = [
        f.quantity(600, WALK + 400, 10 * f.MINUTE, **f.WATCH),
        f.quantity(72.5, WEIGH_IN + 400, type=f.WEIGHT),
        f.sleep(3, BEDTIME, BEDTIME + 450 * f.MINUTE),
        f.workout(),
    ]
    for way in order:
        ways[way]()
        assert days(person) == {"2024-06-10": pytest.approx(600)}
        assert b.values(reader, f.WEIGHT) == [72.5]
        assert [night["asleepMinutes"] for night in reader.json("/v1/sleep/daily", **RANGE)["nights"]] == [
            450
        ]
        assert len(reader.json("/v1/workouts")["workouts"]) == 1
    assert_equals_rebuild(person)


@pytest.mark.parametrize(
    ("values", "grouping", "expected"),
    [({"00:00": 195}, "Days", 600), ({"00:00": 9000}, "Days", 9000), ({"11:00": 100}, "Hours", 700)],
)
def test_whichever_is_more_complete_counts(phone, person, values, grouping, expected):
    phone.send(f.quantity(600, f.T0 + 10 * f.HOUR, 10 * f.MINUTE))
    export(phone, steps(values), grouping=grouping)
    assert days(person) == {"2024-06-10": expected}


def test_a_stale_mean_does_not_count_beside_the_readings(phone, person):
    export(phone, b.weight({"00:00": 70}), grouping="Days")
    phone.send(*(f.quantity(kg, WEIGH_IN + kg * f.MINUTE, type=f.WEIGHT) for kg in (70, 73)))
    assert days(person, f.WEIGHT) == {"2024-06-10": 71.5}


def test_undoing_an_import_keeps_what_a_sender_also_said(phone, reader, person, load):
    export(phone, b.weight({"07:00": 72.5, "20:00": 73}), grouping="Hours")
    run = load(
        x.record(72.5, WEIGH_IN, type=f.WEIGHT, unit="kg"),
        x.record(99, f.T0 + 20 * f.HOUR + 5000, type=f.WEIGHT, unit="kg"),
    )
    undo.begin(run)
    undo.undo(run)
    assert b.values(reader, f.WEIGHT) == [72.5, 73]


def deliver_everything(phone):
    return [b.deliver(phone, route, body) for route, body in b.EVERYTHING.items()]


def test_reconciliation_sees_none_of_it(phone):
    deliver_everything(phone)
    assert phone.get("/v1/stats").json() == []
    for type in (f.STEPS, f.WEIGHT, f.SLEEP, catalog.WORKOUT):
        asked = {"type": type, "from": RANGE["start"], "to": RANGE["end"]}
        assert (phone.get("/v1/digest", **asked).json(), phone.get("/v1/uuids", **asked).json()) == (
            [],
            {"uuids": []},
        )


def test_a_takeout_gives_the_same_numbers_and_the_sender_can_go_on(phone, reader, person):
    def numbers(reader):
        types = ",".join([f.STEPS, f.PULSE, f.WEIGHT, f"{catalog.CATEGORY}AppleStandHour"])
        paths = ("/v1/metrics/buckets", "/v1/sleep/daily", "/v1/workouts", "/v1/blood-pressure")
        return [reader.json(path, types=types, every="day", **RANGE) for path in paths]

    deliver_everything(phone)
    moved = Phone(other := f.PersonFactory())
    import_takeout(other, b"".join(takeout(person)))
    assert numbers(Reader(other)) == numbers(reader)
    assert [answer.keys() for answer in deliver_everything(moved)] == [{"duplicates"}] * 3


def test_all_from_one_sender_can_be_removed_and_sent_again(phone, person):
    export(phone, steps({"10:01": 5}))
    undo.begin(run := Import.objects.get())
    undo.undo(run)
    assert days(person) == {}
    assert export(phone, steps({"10:01": 5})) == {"accepted": 1}


def test_deleting_the_person_removes_it_all(phone, person):
    deliver_everything(phone)
    erase.begin(person)
    erase.erase(person.pk)
    assert row_counts() == {}


def test_a_fall_alerts_once_and_shows_as_a_change(phone, reader, channel, hook):
    cursor = reader.json("/v1/changes")["nextCursor"]
    for source in ("Watch", "Watch|iPhone"):
        export(
            phone,
            b.metric(
                "number_of_times_fallen",
                "count",
                {f"{datetime.now(UTC):%F %H:00:00} +0000": 1},
                source=source,
            ),
            grouping="Hours",
        )
        watch()
    assert [message["title"].endswith("Fall") for message in hook.received] == [True]
    assert catalog.FALLS in str(reader.json("/v1/changes", cursor=cursor))
