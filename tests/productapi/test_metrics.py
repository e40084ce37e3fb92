import pytest

from tests.support import factories as f
from tests.support.clients import Phone, Reader
from tests.support.factories import DAY, HOUR, MINUTE, PHONE, T0, WATCH


def daily(reader, type=f.STEPS, start=T0 - 200 * DAY, end=T0 + 200 * DAY):
    found = reader.json("/v1/metrics/daily", types=type, start=start, end=end)["metrics"]
    return {day["date"]: day["value"] for metric in found for day in metric["days"]}


def test_watch_and_phone_over_the_same_minutes_count_once(phone, reader):
    phone.send(f.quantity(1000, length=10 * MINUTE, **WATCH), f.quantity(900, length=10 * MINUTE, **PHONE))
    assert daily(reader) == {"2024-06-10": 1000}


def test_watch_and_phone_at_different_times_add_up(phone, reader):
    phone.send(
        f.quantity(4000, T0 + 8 * HOUR, HOUR, **WATCH), f.quantity(10_000, T0 + 14 * HOUR, 2 * HOUR, **PHONE)
    )
    assert daily(reader) == {"2024-06-10": 14_000}


def test_a_late_batch_or_deletion_changes_an_old_day_at_once(phone, reader):
    first = f.quantity(100)
    phone.send(first, f.quantity(5, T0 + 30 * DAY))
    phone.send(f.quantity(20))
    assert daily(reader)["2024-06-10"] == 120
    phone.send(f.deletion(first))
    assert daily(reader)["2024-06-10"] == 20


def test_a_workout_does_not_outweigh_the_days_heart_rate(phone, reader):
    hard = [f.quantity(150, T0 + n * 5000, type=f.PULSE) for n in range(720)]
    easy = [f.quantity(65, T0 + HOUR + n * 5 * MINUTE, type=f.PULSE) for n in range(276)]
    phone.send(*hard, *easy)
    assert daily(reader, f.PULSE) == {"2024-06-10": pytest.approx((150 + 23 * 65) / 24)}


@pytest.mark.parametrize(("day", "hours"), [("2024-03-31", 23), ("2024-10-27", 25)])
def test_days_when_the_clocks_change(phone, reader, day, hours):
    midnight = f.ms(day, "Europe/Paris")
    phone.send(*(f.quantity(1, midnight + n * HOUR, HOUR) for n in range(-3, 30)), timeZoneID="Europe/Paris")
    assert daily(reader, start=midnight, end=midnight + hours * HOUR) == {day: hours}


def test_two_people_have_their_own_midnights(phone, reader):
    other = f.PersonFactory(time_zone="America/Los_Angeles")
    # Midnight at +05:45 is 18:15 UTC.
    walk = f.quantity(600, f.ms("2024-06-10 18:05"), 30 * MINUTE)
    phone.send(walk, timeZoneID="Asia/Kathmandu")
    Phone(other).send(walk)
    assert daily(reader) == {"2024-06-10": 200, "2024-06-11": 400}
    assert daily(Reader(other)) == {"2024-06-10": 600}


def test_a_travel_day_keeps_the_phones_date_and_figure(phone, reader):
    start, end = f.ms("2024-06-10", "Europe/Paris"), f.ms("2024-06-11", "America/New_York")
    contexts = {
        "bucketStartContext": f.context("Europe/Paris", 2),
        "bucketEndContext": f.context("America/New_York", -4),
    }
    phone.send(f.quantity(7), f.quantity(8, T0 + 2 * DAY), f.bucket(9000, start, end - start, **contexts))
    assert reader.json("/v1/metrics/daily", types=f.STEPS, start=T0, end=T0 + 2 * DAY + 1)["metrics"] == [
        {
            "identifier": f.STEPS,
            "unit": "count",
            "days": [
                {"date": "2024-06-10", "value": 9000, "origin": "phone"},
                {"date": "2024-06-12", "value": 8, "origin": "samples"},
            ],
        }
    ]


def test_pages_count_days_across_types_in_request_order(phone, reader):
    phone.send(*(f.quantity(n, T0 + n * DAY, type=type) for type in (f.STEPS, f.WEIGHT) for n in (1, 2, 3)))
    asked = {"types": f" {f.WEIGHT},{f.PULSE}, {f.STEPS},{f.WEIGHT}", "start": T0, "end": T0 + 9 * DAY}

    def page(offset):
        found = reader.json("/v1/metrics/daily", **asked, limit=2, offset=offset)
        return [(m["unit"], day["value"]) for m in found["metrics"] for day in m["days"]], found["nextOffset"]

    assert [page(offset) for offset in (0, 2, 5, 9)] == [
        ([("kg", 1), ("kg", 2)], 2),
        ([("kg", 3), ("count", 1)], 4),
        ([("count", 3)], 6),
        ([], 9),
    ]


def test_latest_follows_arrivals_and_deletions(phone, reader):
    newest = f.quantity(71, T0 + DAY + 0.9, type=f.WEIGHT)
    phone.send(newest, f.quantity(5), f.sleep(3, T0, T0 + HOUR))
    phone.send(f.quantity(70, T0, type=f.WEIGHT))
    assert reader.json("/v1/metrics/latest", types=f"{f.STEPS},{f.SLEEP},{f.PULSE},{f.WEIGHT}")[
        "metrics"
    ] == [
        {"identifier": f.STEPS, "unit": "count", "value": 5, "timestamp": T0 + 10 * HOUR},
        {"identifier": f.WEIGHT, "unit": "kg", "value": 71, "timestamp": T0 + DAY},
    ]
    phone.send(f.deletion(newest))
    assert reader.json("/v1/metrics/latest", types=f.WEIGHT)["metrics"][0]["value"] == 70


def test_catalog_is_exact_after_each_upload(phone, reader):
    gone = f.quantity(1, type=f.WEIGHT)
    phone.send(f.quantity(1), gone, f.bucket(None, T0 - DAY), f.rings(), type="OnlyALabel")
    assert len(reader.json("/v1/catalog/types")["types"]) == 3
    phone.send(f.deletion(gone))
    assert [list(entry.values()) for entry in reader.json("/v1/catalog/types")["types"]] == [
        ["HKActivitySummaryTypeIdentifier", "activitySummary", None, 1, 1, 0, T0, T0],
        [f.STEPS, "quantity", "count", 2, 1, 1, T0 - DAY, T0 + 10 * HOUR],
    ]


def test_rings_cover_the_local_days_that_the_range_touches(phone, reader):
    phone.send(
        *(f.rings(f"2024-06-{day}", moveKcal=day, moveMode=0) for day in (10, 11, 12)),
        timeZoneID="Asia/Tokyo",
    )
    (day,) = reader.json("/v1/activity/summary", start=T0 + 16 * HOUR, end=T0 + 39 * HOUR)["days"]
    assert {name: value for name, value in day.items() if value} == {
        "date": "2024-06-11",
        "moveKcal": 11,
        "moveMode": 1,
    }
    assert len(day) == 10
