from itertools import pairwise

from tests.support import factories as f
from tests.support.factories import DAY, HOUR, MINUTE, T0

IN_BED, ASLEEP, AWAKE, CORE, DEEP, REM = range(6)
APP = {"sourceName": "A sleep app", "sourceBundleID": "example.sleep"}


def nights(reader, start=T0, end=T0 + DAY):
    return reader.json("/v1/sleep/daily", start=start, end=end)["nights"]


def hours(stage, start, end, source=f.WATCH):
    return f.sleep(stage, T0 + start * HOUR, T0 + end * HOUR, source)


def test_a_watch_and_an_app_over_the_same_night_count_once(phone, reader):
    phone.send(
        hours(CORE, 0, 3),
        hours(DEEP, 3, 4),
        hours(REM, 4, 6),
        hours(ASLEEP, 0, 6, APP),
        hours(IN_BED, 0, 6, APP),
    )
    assert nights(reader) == [
        {
            "date": "2024-06-10",
            "start": T0,
            "end": T0 + 6 * HOUR,
            "inBedMinutes": 360,
            "asleepMinutes": 360,
            "stages": {"core": 180, "deep": 60, "rem": 120, "unspecified": 0, "awake": 0},
            "sources": 2,
        }
    ]


def test_a_night_falls_on_the_waking_date_and_a_nap_has_its_own_row(phone, reader):
    zone = "America/Denver"
    times = [
        f.ms(t, zone)
        for t in ("2024-06-09 22:40", "2024-06-09 23:50", "2024-06-10 02:00", "2024-06-10 06:10")
    ]
    nap = f.ms("2024-06-10 14:00", zone)
    samples = [f.sleep(CORE, start, end) for start, end in pairwise(times)]
    phone.send(*samples, f.sleep(CORE, nap, nap + 25.5 * MINUTE), timeZoneID=zone)
    found = nights(reader, nap, nap + 1)
    assert [(n["date"], n["asleepMinutes"]) for n in found] == [("2024-06-10", 450), ("2024-06-10", 25.5)]
    assert nights(reader, times[0], times[1]) == []


def test_one_sources_overlaps_count_once_by_precedence(phone, reader):
    phone.send(
        hours(ASLEEP, 0, 8),
        hours(AWAKE, 1, 5),
        hours(CORE, 2, 5),
        hours(REM, 3, 5),
        hours(DEEP, 4, 5),
        hours(DEEP, 4, 5),
    )
    (night,) = nights(reader)
    assert night["stages"] == {"core": 60, "deep": 60, "rem": 60, "unspecified": 240, "awake": 60}
    assert night["asleepMinutes"] == 420


def test_only_a_gap_over_three_hours_from_the_latest_end_splits(phone, reader):
    phone.send(hours(IN_BED, 0, 5), hours(CORE, 0, 1), hours(CORE, 8, 9), hours(IN_BED, 12.001, 13))
    assert [(n["end"] - T0, n["asleepMinutes"]) for n in nights(reader)] == [(9 * HOUR, 120), (13 * HOUR, 0)]


def test_impossible_samples_are_no_sleep(phone, reader):
    phone.send(hours(CORE, -20, 5), hours(CORE, 5, 4), hours(6, 1, 2), hours(-1, 1, 2))
    assert nights(reader) == []


def test_a_new_version_of_a_source_is_the_same_source(phone, reader):
    phone.send(hours(CORE, 0, 2) | {"sourceVersion": "1"}, hours(CORE, 2, 5) | {"sourceVersion": "2"})
    assert [(n["asleepMinutes"], n["sources"]) for n in nights(reader)] == [(300, 1)]
