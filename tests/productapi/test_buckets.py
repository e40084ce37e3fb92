import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import jobs
from ingest.models import DailyValue, SampleType
from pulshealth.server.job_worker import work_once
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import DAY, HOUR, MINUTE, T0, ms
from tests.support.routes import RANGE
from tests.support.state import assert_equals_rebuild

C = "HKCategoryTypeIdentifier"


def figures(reader, type, every="month", start="2024-01-01", end="2025-01-01"):
    (metric,) = reader.json("/v1/metrics/buckets", types=type, every=every, start=start, end=end)["metrics"]
    return [(one["value"], one["min"], one["max"], one["days"]) for one in metric["buckets"]]


def test_weeks_run_from_monday_and_are_cut_to_the_days_asked_for(phone, reader):
    zone = "America/Lima"
    steps = {"06-04": 1, "06-05": 10, "06-09": 20, "06-10": 300, "06-25": 4000, "06-26": 50_000}
    phone.send(*(f.quantity(n, ms(f"2024-{day} 23:00", zone)) for day, n in steps.items()), timeZoneID=zone)
    query = {
        "types": f"{f.WEIGHT},{f.STEPS}",
        "every": "week",
        "start": "2024-06-05T12:00",
        "end": "2024-06-26",
    }

    def week(first, following, *values):
        edges = {"start": ms(f"2024-{first}", zone), "end": ms(f"2024-{following}", zone)}
        return edges | dict(zip(("value", "min", "max", "days"), values, strict=True))

    expected = [
        week("06-05", "06-10", 30, 10, 20, 2),
        week("06-10", "06-17", 300, 300, 300, 1),
        week("06-24", "06-26", 4000, 4000, 4000, 1),
    ]
    assert reader.json("/v1/metrics/buckets", **query) == {
        "metrics": [{"identifier": f.STEPS, "unit": "count", "buckets": expected}]
    }
    assert figures(reader, f.STEPS, "year") == [(54_331, 1, 50_000, 6)]


def test_a_discrete_type_has_the_mean_of_its_days_and_its_extreme_readings(person, phone, reader):
    readings = [(70, 0), (80, HOUR), (60, 2 * HOUR), (74, DAY), (90, 30 * DAY)]
    phone.send(*(f.quantity(kg, T0 + time, type=f.WEIGHT) for kg, time in readings))
    assert figures(reader, f.WEIGHT) == [(72, 60, 80, 2), (90, 90, 90, 1)]
    phone.send(*(f.bucket(66, day, type=f.WEIGHT, func="average") for day in (T0, T0 - 30 * DAY)))
    assert figures(reader, f.WEIGHT)[:2] == [(66, None, None, 1), (70, 60, 80, 2)]
    assert_equals_rebuild(person)


def test_hours_merge_sources_as_days_do(phone, reader):
    start = T0 + 10 * HOUR + 55 * MINUTE
    phone.send(
        f.quantity(600, start, 10 * MINUTE, **f.WATCH),
        f.quantity(500, start + 5 * MINUTE, 10 * MINUTE, **f.PHONE),
        f.quantity(9, T0 + 12 * HOUR),
    )
    found = figures(reader, f.STEPS, "hour", "2024-06-10T10:30", "2024-06-10T12:00")
    assert found == [(300, 300, 300, 1), (550, 550, 550, 1)]


def test_a_day_on_which_the_clocks_go_back_has_25_hours(phone, reader):
    zone = "Europe/Paris"
    phone.send(
        *(f.quantity(60, ms("2024-10-27", zone) + n * HOUR, type=f.PULSE) for n in range(30)), timeZoneID=zone
    )
    assert len(figures(reader, f.PULSE, "hour", "2024-10-27", "2024-10-28")) == 25


def test_categories_count_what_a_person_means(person, phone, reader):
    phone.send(
        *(f.category("AppleStandHour", int(n >= 6), T0 + n * HOUR, HOUR) for n in range(24)),
        f.category("AppleStandHour", 0, T0, HOUR, sourceName="Second watch"),
        *(f.category("MindfulSession", 0, T0 + n * DAY - 10 * MINUTE, 30 * MINUTE) for n in range(6)),
        f.category("MindfulSession", 0, T0, 5 * MINUTE, sourceName="Another app"),
        *(f.category("Headache", value, T0 + n * DAY) for n, value in enumerate((1, 2, 4))),
        f.sleep(3, T0 - HOUR, T0 + 7 * HOUR),
        f.sleep(3, T0 + 14 * HOUR, T0 + 15 * HOUR),
        f.sleep(3, T0 + DAY, T0 + DAY + 6 * HOUR),
    )
    expected = {
        "AppleStandHour": ("hr", (6, 6, 6, 1)),
        "MindfulSession": ("min", (180, 10, 30, 7)),
        "Headache": ("count", (2, 0, 1, 3)),
        "SleepAnalysis": ("min", (420, 360, 480, 2)),
    }
    for name, (unit, month) in expected.items():
        assert figures(reader, C + name) == [month]
        assert reader.json("/v1/metrics/buckets", types=C + name, **RANGE)["metrics"][0]["unit"] == unit
        assert reader.json("/v1/metrics/daily", types=C + name, **RANGE)["metrics"] == []
    assert_equals_rebuild(person)


def test_during_an_upgrade_what_is_not_known_yet_is_left_out(person, phone, reader, settings):
    settings.PULS_BACKUP_KEEP = 0
    phone.send(f.quantity(50, type=f.PULSE), f.category("Headache", 2))
    DailyValue.objects.update(low=None, high=None)
    DailyValue.objects.filter(type__kind="category").delete()
    SampleType.objects.filter(kind="category").update(daily="")
    jobs.enqueue("upgrade", person)
    phone.send(f.quantity(70, T0 + DAY, type=f.PULSE))
    assert figures(reader, f.PULSE) == [(60, None, None, 2)]
    assert reader.json("/v1/metrics/buckets", types=f"{C}Headache", **RANGE)["metrics"] == []
    work_once()
    assert figures(reader, f.PULSE) + figures(reader, f"{C}Headache") == [(60, 50, 70, 2), (1, 1, 1, 1)]


@pytest.mark.parametrize("name", ["SleepAnalysis", "MindfulSession"])
@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 120), st.sampled_from([0, 1, 6, 24])), min_size=2, max_size=9))
def test_category_days_equal_a_rebuild_after_any_writes(db, name, spans):
    with transaction.atomic():
        phone = Phone(f.PersonFactory(time_zone="Asia/Kolkata"))
        lines = [f.category(name, 3, T0 + hour * HOUR, hours * HOUR) for hour, hours in spans]
        for line in [*lines, f.deletion(lines[0])]:
            phone.send(line)
        assert_equals_rebuild(phone.person)
        transaction.set_rollback(True)
