import zipfile
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ingest import catalog
from ingest.files.errors import BadExport
from ingest.files.fitbit import archive, entries
from ingest.models import DailyValue, Sample
from pulshealth.server.job_worker import work_once
from tests.support import factories, fitbit
from tests.support.bodies import RANGE
from tests.support.exports import import_path, outcome
from tests.support.fuzzing import damaged
from tests.support.state import assert_equals_rebuild, days, shown
from tests.support.takeouts import import_takeout, takeout_of

pytestmark = pytest.mark.usefixtures("no_daily_backup")
RESTING = f"{catalog.QUANTITY}RestingHeartRate"


@pytest.fixture
def load(person, tmp_path):
    person.time_zone = "America/New_York"
    person.save()
    return lambda files: import_path(person, fitbit.write(tmp_path / "takeout.zip", files))


def reasons(run):
    return {reason: count for line in run.report for reason, count in line["reasons"]}


def pulse_of(person):
    day = DailyValue.objects.get(person=person, type__identifier=factories.PULSE)
    return day.low, day.value, day.high


def test_one_of_everything(load, person, reader):
    run = load(fitbit.EVERYTHING)
    assert run.file_kind == "fitbit"
    # 01:00 UTC is the evening before in New York.
    assert days(person) == {"2024-06-10": 150}
    # The minutes' means are 62 and 70.
    assert pulse_of(person) == (60, 66, 70)
    assert days(person, RESTING) == {"2024-06-10": 55.5}
    assert days(person, factories.WEIGHT) == approx({"2024-06-10": 80.01, "2024-06-11": 81.01}, abs=0.01)
    assert days(person, f"{catalog.QUANTITY}BodyFatPercentage") == {"2024-06-10": 0.2}
    assert days(person, catalog.SLEEP) == {"2024-06-10": 448}
    (night,) = reader.json("/v1/sleep/daily", **RANGE)["nights"]
    assert (night["inBedMinutes"], night["stages"]["deep"]) == (480, 90)
    # In bed, two wakings, deep, and light in two parts. The second file's copy adds none.
    sleep = Sample.objects.filter(type__identifier=catalog.SLEEP)
    assert sleep.count() == 6
    assert sleep.earliest("start_us").start_us == factories.ms("2024-06-10 03:00") * 1000
    assert_equals_rebuild(person)


def test_an_unpacked_takeout_is_read_too(person, tmp_path):
    with zipfile.ZipFile(fitbit.write(tmp_path / "takeout.zip", fitbit.EVERYTHING)) as zipped:
        zipped.extractall(tmp_path)
    import_path(person, tmp_path / "Takeout")
    assert sum(days(person).values()) == 150


def test_a_night_abroad_has_its_own_offset(load):
    table = "sleep_id,start_utc_offset,sleep_start\n1,+02:00,2024-06-09 21:00:30+0000\n"
    load(fitbit.EVERYTHING | {"Takeout/Fitbit/Health/UserSleeps_2024-01-01.csv": table})
    first = Sample.objects.filter(type__identifier=catalog.SLEEP).earliest("start_us")
    assert first.start_us == factories.ms("2024-06-09 21:00") * 1000


@pytest.mark.parametrize(
    ("profile", "expected"),
    [(fitbit.profile(kilograms=101), [100]), (fitbit.profile(kilograms=45), [45.36]), ("", [])],
)
def test_the_profile_decides_between_pounds_and_kilograms(load, person, profile, expected):
    run = load({"weight-2024-06-01.json": [fitbit.weight(100)], fitbit.PROFILE: profile})
    assert list(days(person, factories.WEIGHT).values()) == approx(expected, abs=0.01)
    assert any("pounds or kilograms" in reason for reason in reasons(run)) == (not expected)


def test_a_newer_export_adds_what_is_new_and_undo_removes_just_that(load, person, console):
    load(fitbit.EVERYTHING)
    assert {added for added, _, _ in outcome(load(fitbit.EVERYTHING)).values()} == {0}
    newer = load(fitbit.EVERYTHING | {"steps-2024-06-12.json": [fitbit.steps("06/12/24 13:00:00", 7)]})
    assert outcome(newer)["Steps"] == (1, 2, 0)
    assert days(person) == {"2024-06-10": 150, "2024-06-12": 7}
    console.post(f"/admin/people/{person.pk}/imports/{newer.pk}/")
    work_once()
    assert (days(person), pulse_of(person)) == ({"2024-06-10": 150}, (60, 66, 70))
    assert_equals_rebuild(person)


@pytest.mark.parametrize("phone_first", [True, False])
def test_what_the_phone_has_too_counts_once(load, person, phone, phone_first):
    if not phone_first:
        load(fitbit.EVERYTHING)
    walked = factories.ms("2024-06-10 13:00")
    phone.send(
        factories.quantity(100, walked) | {"end": walked + 60_000},
        factories.quantity(80, factories.ms("2024-06-10 11:00"), type=factories.WEIGHT),
        factories.quantity(81, factories.ms("2024-06-11 11:00"), type=factories.WEIGHT),
        factories.quantity(62, factories.ms("2024-06-10 12:00") + 5000, type=factories.PULSE),
    )
    if phone_first:
        load(fitbit.EVERYTHING)
    assert days(person) == {"2024-06-10": 150}
    assert days(person, factories.WEIGHT) == {"2024-06-10": 80, "2024-06-11": 81}
    assert sorted(shown().filter(type__identifier=factories.WEIGHT).values_list("value", flat=True)) == [
        80,
        81,
    ]
    assert shown().filter(type__identifier=factories.PULSE).count() == 2
    assert_equals_rebuild(person)


def test_a_takeout_keeps_the_minutes_extremes(load, person):
    load(fitbit.EVERYTHING)
    other = factories.PersonFactory(time_zone=person.time_zone)
    import_takeout(other, takeout_of(person))
    assert pulse_of(other) == (60, 66, 70)


def test_the_report_names_what_was_skipped(load, person):
    odd = [fitbit.steps("06/10/24 13:00:00", 5), fitbit.steps("13/10/24 13:00:00", 5), {"value": "x"}]
    run = load({"steps-2024-06-01.json": odd, "sleep-2024-06-01.json": "[{", "calories-2024-06-01.json": [1]})
    assert days(person) == {"2024-06-10": 5}
    assert reasons(run) == {
        "the time cannot be read": 1,
        "a field is missing or has an impossible value": 1,
        "a whole file is not a list in JSON": 1,
        "only the JSON files of steps, sleep, weight and heart rates are read": 1,
    }


@pytest.mark.parametrize(("piece", "times"), [(" ", 24_000_000), ("0,", entries.MAX_COMMAS + 1)])
def test_an_outsized_member_is_skipped(load, piece, times):
    run = load({"steps-2024-06-01.json": f"[{piece * times}0]"})
    assert reasons(run) == {"a whole file is far larger than those that Fitbit writes": 1}


def test_too_many_members_are_refused(load, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILES", 5)
    with pytest.raises(BadExport, match="over 5 files"):
        load(fitbit.EVERYTHING)


@settings(max_examples=20)
@given(data=st.data())
def test_a_damaged_takeout_stores_what_it_reports(db, tmp_path, data):
    files = {name: damaged(data, fitbit.as_bytes(content)) for name, content in fitbit.EVERYTHING.items()}
    with transaction.atomic():
        person = factories.PersonFactory()
        with suppress(BadExport):
            run = import_path(person, fitbit.write(tmp_path / "takeout.zip", files))
            assert Sample.objects.count() == sum(line["added"] for line in run.report)
        assert_equals_rebuild(person)
        transaction.set_rollback(True)
