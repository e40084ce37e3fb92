"""What a chart and its headline say for each kind of type."""

import html
import re
from datetime import date, timedelta

import pytest
from django.utils import timezone

from ingest import catalog
from ingest.models import Ecg, Workout
from tests.support import factories as f
from tests.support.console import chart, charts_in, type_path, words
from tests.support.factories import DAY, HOUR, MINUTE, T0

WEEK = {"period": "week", "until": "2024-06-10"}


def last(drawn, key="values"):
    return [one[key][-1] for one in drawn["series"]]


@pytest.mark.parametrize(
    ("lines", "bar", "headline"),
    [
        (
            [f.category("AppleStandHour", int(n >= 6), T0 + n * HOUR, HOUR) for n in range(24)],
            6,
            "6 h on one day",
        ),
        (
            [f.category("MindfulSession", 0, T0 + n * HOUR, 30 * MINUTE) for n in range(6)],
            180,
            "180 min in all",
        ),
        # 1 is "Not Present" and 3 is "Moderate".
        ([f.category("Headache", value, T0 + value * HOUR) for value in (1, 3)], 1, "1 entry"),
        ([f.category("Pregnancy")], 1, "1 entry"),
        ([f.quantity(1, type=catalog.FALLS)], 1, "1 in all"),
        ([f.quantity(50_000, type=f"{f.Q}DistanceCycling")], 50, "50 km in all"),
    ],
)
def test_a_bar_shows_what_a_person_means(console, person, phone, lines, bar, headline):
    phone.send(*lines)
    for period in ("week", "year"):
        drawn = chart(console, person, lines[0]["type"], period=period, until="2024-06-10")
        assert (last(drawn), drawn["headline"]) == ([bar], headline)


def test_the_headline_of_height_is_the_latest_reading(console, person, phone):
    heights = {T0 - 3 * DAY: 1.2, T0 - DAY: 1.3, T0 - DAY + HOUR: 1.25}
    phone.send(*(f.quantity(metres, time, type=catalog.HEIGHT) for time, metres in heights.items()))
    assert chart(console, person, catalog.HEIGHT, **WEEK)["headline"] == "125 cm on 9 Jun 2024"


def test_today_is_drawn_but_left_out_of_the_mean(console, person, phone):
    today = f.ms(timezone.now().date().isoformat())
    phone.send(*(f.quantity(steps, today - age * DAY) for age, steps in enumerate([10, 6000, 8000])))
    phone.send(f.quantity(5000, today - 8 * DAY), f.quantity(5000, today - 9 * DAY))
    drawn = chart(console, person, f.STEPS, period="week")
    assert (last(drawn), drawn["headline"]) == ([10], "7,000 a day")
    assert drawn["detail"] == "Mean of 2 days with data, without today. In the 7 days before: 5,000 a day"


def test_blood_pressure_is_one_chart_and_one_list_that_keep_the_highest_reading(console, person, phone):
    phone.send(*f.a_worrying_day())
    for half in (catalog.SYSTOLIC, catalog.DIASTOLIC):
        drawn = chart(console, person, half, **WEEK)
        assert last(drawn, "bands") == [[122, 192], [79, 118]]
        assert last(drawn) == pytest.approx([464 / 3, 292 / 3])
        assert [one["outside"] for one in drawn["series"]] == [[], []]
        assert "09:00 192/118 mmHg ▲ very high Unnamed" in words(console.get(type_path(person, half), WEEK))


def test_glucose_has_a_range_by_default_and_its_shares(console, person, phone):
    phone.send(*f.a_worrying_day(), f.quantity(180, T0 + 20 * HOUR, type=catalog.GLUCOSE))
    drawn = chart(console, person, catalog.GLUCOSE, **WEEK)
    (line,) = drawn["series"]
    assert (line["bands"][-1], line["target"]) == ([48, 245], [70, 180])
    assert [(one["value"], one["side"]) for one in line["outside"]] == [(48, "below"), (245, "above")]
    assert drawn["target"].endswith("25% below, 50% in range, 25% above")


def test_a_target_range_marks_readings_until_it_is_cleared(console, person, phone):
    phone.send(*f.a_worrying_day())
    path = type_path(person, catalog.SYSTOLIC)
    backwards = console.post(path, {"target": "", "systolic_low": 150, "systolic_high": 100})
    assert "This is below the lowest" in words(backwards)
    console.post(path, {"target": "", "systolic_high": 140})
    page = words(console.get(path, WEEK))
    assert "192/118 mmHg ▲ very high" in page and page.count("above range") == 1
    console.post(path, {"target": ""})
    assert "above range" not in words(console.get(path, WEEK))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f.dose("skipped"), "Made-up pill Skipped"),
        (f.special("stateOfMind"), "Unpleasant Calm, Sad Work"),
        (f.special("ecg"), "Sinus rhythm"),
        (f.category("IrregularHeartRhythmEvent"), "10:00 Irregular rhythm notice"),
    ],
)
def test_a_list_says_what_each_entry_was(console, person, phone, line, expected):
    phone.send(line)
    assert expected in words(console.get(type_path(person, line["type"]), WEEK))


def test_a_list_pages_on_and_its_stored_rows_keep_the_period(console, person, phone):
    phone.send(*(f.workout(T0 - n * DAY) for n in range(60)), f.workout(T0 - 400 * DAY))
    path, query, listed = type_path(person, catalog.WORKOUT), "?period=year&until=2024-06-10", []
    while query:
        page = console.get(path + query).text
        listed += re.findall(r"/admin/workouts/(\d+)/", page)
        older = re.search(r'rel="next" href="([^"]+)">Older', page)
        query = older and html.unescape(older[1])
    assert len(set(listed)) == len(listed) == 60
    assert f"since={date(2024, 6, 10) - timedelta(364)}&amp;until=2024-06-10" in page


def test_a_workout_without_a_stream_draws_its_samples_with_the_pause_to_scale(console, phone):
    pulses = [f.quantity(100 + n, T0 + n * MINUTE, type=f.PULSE) for n in (-5, 0, 1, 2, 62, 63, 64, 70)]
    phone.send(f.workout(T0) | {"end": T0 + 64 * MINUTE}, *pulses)
    drawn = charts_in(console.get(f"/admin/workouts/{Workout.objects.get().pk}/"))["Heart Rate"]
    assert drawn["times"] == [0, 1, 2, 32, 62, 63, 64]
    assert drawn["series"][0]["values"] == [100, 101, 102, None, 162, 163, 164]


def test_an_ecgs_peaks_are_inside_its_frame(console, phone):
    phone.send(f.special("ecg", ecg={"samplingFrequencyHz": 512, "voltagesUV": [0, 2400, -1500]}))
    page = console.get(f"/admin/ecgs/{Ecg.objects.get().pk}/").text
    top, height = map(int, re.search(r'viewBox="0 (-?\d+) 250 (\d+)"', page).groups())
    _, up, down = (float(pair.split(",")[1]) for pair in re.search(r'points="([^"]+)"', page)[1].split())
    assert top < up < down < top + height and down - up == 39


def test_sleep_is_written_in_minutes_and_time_in_bed_looks_different(console, person, phone):
    phone.send(
        f.sleep(3, T0, T0 + 5 * HOUR),
        f.sleep(2, T0 + 5 * HOUR, T0 + 5 * HOUR + 20 * MINUTE),
        f.sleep(0, T0 - DAY, T0 - DAY + 7 * HOUR, f.PHONE),
    )
    drawn = chart(console, person, f.SLEEP, **WEEK)
    assert last(drawn, "texts") == ["5 h 00 min", "20 min", ""]
    assert [one["name"] for one in drawn["series"] if one.get("hollow")] == ["In bed"]


def test_a_reading_on_the_limit_in_another_unit_is_in_range(console, person, phone):
    phone.send(*(f.quantity(v, type=catalog.GLUCOSE, unit="mmol/L") for v in (3.8, 3.9, 10, 10.1)))
    assert chart(console, person, catalog.GLUCOSE, **WEEK)["target"].endswith(
        "25% below, 50% in range, 25% above"
    )
    assert words(console.get(type_path(person, catalog.GLUCOSE), WEEK)).count("above range") == 1


def test_a_months_link_opens_all_its_days(console, person, phone):
    phone.send(
        f.quantity(70, f.ms("2021-01-05"), type=f.WEIGHT), f.quantity(99, f.ms("2024-03-01"), type=f.WEIGHT)
    )
    phone.send(f.quantity(71, f.ms("2024-05-01"), type=f.WEIGHT))
    drawn = chart(console, person, f.WEIGHT, period="all")
    path, query = drawn["links"][drawn["labels"].index("Mar 2024")].split("?")
    values = console.get(f"{path}chart/?{query}").json()["series"][0]["values"]
    assert (values[0], len(values)) == (99, 31)


def test_both_halves_of_blood_pressure_share_their_period_and_their_pin(console, person, phone):
    phone.send(*f.pressure(150, None, T0 - 90 * DAY), *f.pressure(None, 118))
    assert "to 11 Jun 2024" in words(console.get(f"/admin/people/{person.pk}/")).replace("–", "to")
    console.post(type_path(person, catalog.DIASTOLIC), {"pin": "yes"})
    assert "Unpin" in words(console.get(type_path(person, catalog.SYSTOLIC)))
