import random

import pandas
import pytest

from ingest import catalog
from ingest.models import DailyValue, SampleType
from ingest.upgrades.repairs import upgrade
from tests.support import factories as f
from tests.support.console import chart, words
from tests.support.factories import DAY, HOUR, MINUTE, T0
from tests.support.mcp import call


def monitor(values, start=T0, minutes=5, source="Sensor"):
    times = (start + n * minutes * MINUTE for n in range(len(values)))
    pairs = zip(values, times, strict=True)
    return [f.quantity(v, t, type=catalog.GLUCOSE, sourceName=source) for v, t in pairs if v]


def figures(reader, days=1):
    return reader.json("/v1/glucose", start=T0, end=T0 + days * DAY)


def test_the_figures_agree_with_pandas(phone, reader):
    rng = random.Random(1)
    values = [None if 500 <= n < 600 else round(rng.lognormvariate(4.9, 0.45)) for n in range(14 * 96)]
    phone.send(*monitor(values, minutes=15), f.quantity(400, type=catalog.GLUCOSE, sourceName="Meter"))
    own, found = pandas.Series(values).dropna(), figures(reader, 14)
    bands = pandas.cut(own, [0, 53, 69, 180, 250, 9999]).value_counts(normalize=True, sort=False)
    assert [found[name] for name in ("veryLow", "low", "inRange", "high", "veryHigh")] == pytest.approx(
        list(bands)
    )
    expected = [len(own), 1, own.mean(), own.std() / own.mean(), len(own) / len(values), True]
    assert [
        found[n] for n in ("readings", "fingerSticks", "mean", "cv", "coverage", "enoughData")
    ] == pytest.approx(expected)
    assert found["gmi"] == round(3.31 + 0.02392 * own.mean(), 1)
    around_noon = own[(own.index % 96).isin(range(46, 50))].quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    assert list(found["profile"][24].values()) == pytest.approx([720, *around_noon])
    told = call(reader, "get_glucose", start_date="2024-06-10", end_date="2024-06-23")
    assert (told["gmi"], told["percent"]["in_range"]) == (
        found["gmi"],
        pytest.approx(100 * found["inRange"], abs=0.01),
    )


def test_ten_millimoles_are_in_range(phone, reader):
    phone.send(*monitor([180.16] * 6))
    assert (figures(reader)["inRange"], figures(reader)["enoughData"]) == (1, False)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([60, 60], []),
        ([60, 50, 60], [(15, 50)]),
        ([60, 60, 60, 80, 80, 45], [(30, 45)]),
        ([60, 60, 60, 80, 80, 80, 45, 45, 45], [(15, 60), (15, 45)]),
        ([60, 60, *[None] * 12, 60, 60], []),
    ],
)
def test_low_episodes(phone, reader, values, expected):
    phone.send(*monitor([100] * 12 + values + [100] * 6))
    episodes = figures(reader)["episodes"]
    assert [(one["minutes"], one["lowest"]) for one in episodes] == expected
    assert all(one["start"] == T0 + HOUR for one in episodes[:1])


def test_the_profile_follows_the_clock_when_it_changes(phone, reader):
    noon = f.ms("2024-03-31 12:00", "Europe/Berlin")
    phone.send(*monitor([100] * 6, noon), timeZoneID="Europe/Berlin")
    found = reader.json("/v1/glucose", start="2024-03-31", end="2024-04-01")
    assert [one["minute"] for one in found["profile"]] == [720, 750]


def test_finger_sticks_alone_give_no_figures(phone, reader):
    phone.send(*monitor([100] * 7, minutes=180))
    assert [figures(reader)[name] for name in ("readings", "fingerSticks", "gmi", "profile")] == [
        0,
        7,
        None,
        [],
    ]


def the_day(reader):
    answer = reader.json("/v1/metrics/buckets", types=catalog.GLUCOSE, every="day", start=T0, end=T0 + DAY)
    (metric,) = answer["metrics"]
    return metric["buckets"][0]["value"]


def half_at_100_and_half_at_200(how):
    noon = T0 + 12 * HOUR
    afternoon = monitor([200] * 144, noon)
    if how == "the interval changes":
        return monitor([100] * 720, minutes=1) + afternoon
    if how == "another sensor follows":
        return monitor([100] * 48, minutes=15, source="Other") + afternoon
    if how == "written twice":
        return monitor([100] * 144) + afternoon + monitor([200] * 144, noon + 9000)
    return monitor([100] * 144) + afternoon + monitor([200] * 144, noon + 2000, source="Other")


@pytest.mark.parametrize(
    "how", ["the interval changes", "another sensor follows", "written twice", "two apps"]
)
def test_each_moment_counts_once_everywhere(phone, reader, console, person, how):
    phone.send(*half_at_100_and_half_at_200(how))
    answer = figures(reader)
    assert [answer[name] for name in ("mean", "inRange", "high", "coverage")] == pytest.approx(
        [150, 0.5, 0.5, 1]
    )
    assert the_day(reader) == pytest.approx(150)
    assert chart(console, person, catalog.GLUCOSE, range="all")["target"].endswith(
        "Time with readings: 0% below, 50% in range, 50% above"
    )
    told = call(reader, "get_glucose", start_date="2024-06-10", end_date="2024-06-10")
    assert (told["mean"], told["percent"]["in_range"]) == (150, 50)
    bundle = reader.json("/v1/fhir", start=T0, end=T0 + DAY)
    assert bundle["entry"][1]["resource"]["valueQuantity"]["value"] == 150
    report = console.get(f"/admin/people/{person.pk}/report/", {"from": "2024-06-10", "to": "2024-06-10"})
    assert "Blood Glucose 150 mg/dL" in words(report)


def test_a_day_with_one_hour_of_readings_weighs_one_hour(phone, reader, console, person):
    # 24 hours at 100 and one at 350 make 2,750 / 25. The mean of the two days would be 225.
    phone.send(*monitor([100] * 288 + [350] * 12))
    week = reader.json("/v1/metrics/buckets", types=catalog.GLUCOSE, every="week", start=T0, end=T0 + 7 * DAY)
    assert week["metrics"][0]["buckets"][0]["value"] == pytest.approx(110)
    report = console.get(f"/admin/people/{person.pk}/report/", {"from": "2024-06-10", "to": "2024-06-11"})
    assert "Blood Glucose 110 mg/dL" in words(report)
    assert "Mean over time 110 mg/dL" in words(report)


def test_the_phones_mean_counts_only_without_readings(phone, reader):
    phone.send(f.bucket(116.7, type=catalog.GLUCOSE, func="average"))
    assert the_day(reader) == 116.7
    phone.send(*half_at_100_and_half_at_200("the interval changes"))
    assert the_day(reader) == pytest.approx(150)


def test_a_meter_has_the_plain_mean_of_its_readings(phone, reader):
    # A low, its check 15 minutes later, and two more. Another app copied the last.
    readings = [(50, 7 * HOUR), (90, 7 * HOUR + 15 * MINUTE), (130, 12 * HOUR), (250, 22 * HOUR)]
    phone.send(*(f.quantity(value, T0 + time, type=catalog.GLUCOSE) for value, time in readings))
    phone.send(*monitor([250], T0 + 22 * HOUR + 3000, source="Diary"))
    assert the_day(reader) == 130


def test_readings_that_were_written_twice_change_no_figure(phone, reader):
    values = [120] * 100 + [60] * 3 + [120] * 185
    phone.send(*monitor(values))
    once = figures(reader)
    phone.send(*monitor(values, T0 + 9000))
    assert figures(reader) == once | {"readings": 576}
    assert (once["coverage"], [episode["minutes"] for episode in once["episodes"]]) == (1, [15])


@pytest.mark.parametrize("delay", [2000, MINUTE, 150_000, 4 * MINUTE])
def test_a_second_monitor_hides_no_low_and_adds_no_time(phone, reader, delay):
    phone.send(*monitor([100] * 70 + [65] * 4 + [100] * 70), *monitor([75] * 144, T0 + delay, source="Other"))
    answer = figures(reader)
    assert [episode["minutes"] for episode in answer["episodes"]] == [20]
    assert answer["coverage"] == pytest.approx(0.5, abs=0.003)


def test_missing_readings_cover_no_time(phone, reader):
    phone.send(*monitor(([100] * 10 + [None] * 2) * 24))
    assert figures(reader)["coverage"] == pytest.approx(10 / 12)


@pytest.mark.parametrize(
    ("values", "level", "extended"),
    [
        ([60, 53, 53, 60, 53], 1, False),
        ([60, 53, 53, 53, 60], 2, False),
        ([54] * 24, 1, False),
        ([54] * 25, 1, True),
        ([60] * 13 + [80] + [60] * 13, 1, False),
        ([60] * 25 + [80] + [50] * 3, 2, True),
    ],
)
def test_level_2_and_extended_lows(phone, reader, values, level, extended):
    phone.send(*monitor([100] * 12 + values + [100] * 6))
    (episode,) = figures(reader)["episodes"]
    (told,) = call(reader, "get_glucose", start_date="2024-06-10", end_date="2024-06-10")["low_episodes"]
    assert (episode["level"], episode["extended"]) == (told["level"], told["extended"]) == (level, extended)


def test_an_upgrade_weighs_the_days_that_were_stored(phone, reader, person):
    phone.send(*half_at_100_and_half_at_200("the interval changes"))
    SampleType.objects.update(daily="mean")
    DailyValue.objects.update(value=116.7)
    upgrade(person.pk)
    assert the_day(reader) == pytest.approx(150)
