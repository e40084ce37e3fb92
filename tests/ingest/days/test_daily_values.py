import pytest
from django.core.management import call_command

from accounts.models import Person
from ingest.models import DailyValue, Job, SampleType
from pulshealth.server.job_worker import work_once
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import DAY, HOUR, MINUTE, PHONE, PULSE, T0, WATCH, bucket, ms, quantity
from tests.support.state import days

pytestmark = pytest.mark.usefixtures("no_daily_backup")

TEN = T0 + 10 * HOUR
BY_HAND = {"sourceName": "Zed", "metadata": {"HKWasUserEntered": True}}


def ten_minutes(value, source, start=TEN):
    return quantity(value, start, 10 * MINUTE, **source)


@pytest.mark.parametrize(
    ("samples", "total"),
    [
        ([ten_minutes(1000, WATCH), ten_minutes(900, PHONE)], 1000),
        ([ten_minutes(600, WATCH), ten_minutes(500, PHONE, TEN + 5 * MINUTE)], 850),
        (
            [
                quantity(4000, T0 + 8 * HOUR, HOUR, **WATCH),
                quantity(10_000, T0 + 14 * HOUR, 2 * HOUR, **PHONE),
            ],
            14_000,
        ),
        ([ten_minutes(100, WATCH), ten_minutes(50, WATCH | {"sourceVersion": "2"})], 150),
        ([ten_minutes(100, WATCH), ten_minutes(7, BY_HAND)], 7),
        ([ten_minutes(1, {"sourceName": "B"}), ten_minutes(2, {"sourceName": "A"})], 2),
        ([ten_minutes(1, {"sourceName": "A"}), ten_minutes(2, {"sourceName": "Z's iPhone"})], 2),
        (
            [ten_minutes(100, WATCH), quantity(5, TEN + MINUTE, **PHONE), quantity(3, TEN, -HOUR, **PHONE)],
            108,
        ),
        ([ten_minutes(100, WATCH), quantity(49, TEN, 49 * HOUR, **BY_HAND)], 149),
    ],
)
def test_each_instant_counts_for_one_source(phone, samples, total):
    for sample in samples:
        phone.send(sample)
    assert days(phone.person) == {"2024-06-10": pytest.approx(total)}


def test_sample_is_split_at_local_midnight(phone):
    phone.send(quantity(400, ms("2024-06-10 23:45", "Asia/Kathmandu"), HOUR), timeZoneID="Asia/Kathmandu")
    assert days(phone.person) == {"2024-06-10": 100, "2024-06-11": 300}


def test_long_sample_still_counts_when_its_last_day_changes(phone):
    phone.send(quantity(480, T0 + 12 * HOUR, 48 * HOUR))
    phone.send(quantity(1, T0 + 2 * DAY + 20 * HOUR))
    assert days(phone.person) == {"2024-06-10": 120, "2024-06-11": 240, "2024-06-12": 121}


def test_late_batch_and_deletion_change_an_old_day_at_once(phone):
    early, late = quantity(10), quantity(5)
    phone.send(early, quantity(1, T0 + 400 * DAY))
    phone.send(late)
    assert days(phone.person)["2024-06-10"] == 15
    phone.send(f.deletion(early))
    assert days(phone.person)["2024-06-10"] == 5
    phone.send(f.deletion(late))
    assert "2024-06-10" not in days(phone.person)


def test_workout_does_not_outweigh_the_days_heart_rate(phone):
    exercise = [quantity(150, t, type=PULSE) for t in range(T0, T0 + HOUR, 5000)]
    rest = [quantity(65, t, type=PULSE) for t in range(T0 + HOUR, T0 + DAY, 5 * MINUTE)]
    phone.send(*exercise, *rest)
    assert days(phone.person, PULSE) == {"2024-06-10": pytest.approx((150 + 23 * 65) / 24)}


def test_other_discrete_types_take_the_plain_mean(phone):
    phone.send(*(quantity(value, TEN + n, type=f.WEIGHT) for n, value in enumerate([70, 71, 75, None])))
    assert days(phone.person, f.WEIGHT) == {"2024-06-10": 72}


def test_sound_is_averaged_by_energy_and_duration(phone):
    sound = f"{f.Q}EnvironmentalAudioExposure"
    phone.send(quantity(90, TEN, MINUTE, sound), quantity(60, T0 + HOUR, 9 * MINUTE, sound))
    # 10 log10((1 * 10^9 + 9 * 10^6) / 10)
    assert days(phone.person, sound) == {"2024-06-10": pytest.approx(80.0389, abs=1e-4)}


def test_phones_figure_wins_until_it_is_null(phone):
    phone.send(quantity(10), bucket(12))
    assert DailyValue.objects.values_list("value", "origin").get() == (12, "phone")
    phone.send(bucket(None))
    assert DailyValue.objects.values_list("value", "origin").get() == (10, "samples")


@pytest.mark.parametrize(
    "other",
    [
        {"deviceFilter": "watch"},
        {"func": "average"},
        {"intervalValue": 2},
        {"start": T0 + HOUR},
        {"length": HOUR},
    ],
)
def test_other_buckets_are_not_a_days_figure(phone, other):
    phone.send(quantity(10), bucket(12, **other))
    assert days(phone.person) == {"2024-06-10": 10}


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/Berlin", "2024-03-31", 23),
        ("Europe/Berlin", "2024-10-27", 25),
        ("America/Santiago", "2024-09-08", 23),
    ],
)
def test_days_with_a_clock_change_count_whole(phone, zone, day, hours):
    start = ms(day, zone)
    phone.send(*(quantity(1, start + n * HOUR, HOUR) for n in range(hours)), timeZoneID=zone)
    assert days(phone.person) == {day: hours}
    phone.send(bucket(99, start, hours * HOUR))
    assert days(phone.person) == {day: 99}


def abroad(value, zone, hours):
    there = f.context(zone, hours)
    return bucket(value, ms("2024-06-10", zone), bucketStartContext=there, bucketEndContext=there)


def test_travel_day_keeps_the_phones_date(phone):
    phone.send(abroad(1, "Asia/Tokyo", 9), timeZoneID="America/Los_Angeles")
    assert days(phone.person) == {"2024-06-10": 1}


def test_bucket_at_own_midnights_wins_and_else_the_latest(phone):
    phone.send(abroad(1, "America/New_York", -4), abroad(2, "Asia/Tokyo", 9))
    assert days(phone.person) == {"2024-06-10": 2}
    phone.send(abroad(3, "America/New_York", -4))
    assert days(phone.person) == {"2024-06-10": 3}
    phone.send(bucket(4), abroad(5, "Asia/Tokyo", 9))
    assert days(phone.person) == {"2024-06-10": 4}


def test_unknown_type_has_daily_values_once_an_aggregate_says_how(phone):
    phone.send(bucket(60, T0 - 9 * DAY, type="New", func="duration", unit="s"))
    phone.send(quantity(2, type="New", unit="mg"), quantity(4, type="New", unit="mg"))
    assert days(phone.person, "New") == {}
    phone.send(bucket(1, T0 - 9 * DAY, HOUR, "New", func="average"))
    assert days(phone.person, "New") == {"2024-06-10": 3}
    phone.send(bucket(1, T0 - 9 * DAY, HOUR, "New", unit="g"))
    assert days(phone.person, "New") == {"2024-06-10": 6}
    assert SampleType.objects.get(identifier="New").unit == "mg"


def test_two_people_in_different_zones(phone):
    other, sample = Phone(f.PersonFactory()), quantity(1, T0 + HOUR)
    phone.send(sample, timeZoneID="America/New_York")
    other.send(sample, timeZoneID="Asia/Tokyo")
    assert (days(phone.person), days(other.person)) == ({"2024-06-09": 1}, {"2024-06-10": 1})


def test_only_the_first_valid_zone_is_taken(phone):
    for zone in ("Local", "../etc/passwd", "Europe/Paris", "Asia/Tokyo"):
        phone.send(timeZoneID=zone)
    assert Person.objects.get().time_zone == "Europe/Paris"


def test_server_zone_keeps_the_phones_from_being_taken(phone, settings):
    settings.PULS_TIME_ZONE = "America/New_York"
    phone.send(quantity(1, T0 + HOUR), timeZoneID="Asia/Tokyo")
    assert (Person.objects.get().time_zone, days(phone.person)) == ("", {"2024-06-09": 1})


def test_change_of_zone_recuts_the_days_in_the_background(phone):
    phone.send(*(quantity(1, T0 + n * DAY + HOUR) for n in range(70)))
    work_once()
    assert not Job.objects.exists()

    Person.objects.update(time_zone="America/New_York")
    work_once()
    assert (min(days(phone.person)), max(days(phone.person))) == ("2024-06-09", "2024-08-17")
    assert (Job.objects.get().state, Person.objects.get().days_zone) == ("done", "America/New_York")


def test_zone_changed_and_changed_back_is_recut_too(phone):
    phone.send(quantity(1, T0 + HOUR))
    Person.objects.update(time_zone="America/New_York")
    phone.send(quantity(1, T0 + HOUR))
    Person.objects.update(time_zone="UTC")
    work_once()
    assert days(phone.person) == {"2024-06-10": 2}


def test_rebuild_command_restores_lost_values(phone):
    phone.send(quantity(3))
    DailyValue.objects.all().delete()
    call_command("rebuild_days")
    assert days(phone.person) == {"2024-06-10": 3}
