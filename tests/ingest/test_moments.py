"""The time that each glucose reading stands for."""

import pytest

from ingest.instants import HOUR, MINUTE
from ingest.merge import rules


def every_five_minutes(value, start, end):
    return [(time, time, value) for time in range(start, end, 5 * MINUTE)]


def test_an_apps_hourly_means_weigh_an_hour_each():
    hours = [(start, start + HOUR, 100) for start in range(0, 12 * HOUR, HOUR)]
    assert rules.mean_of_moments(hours + every_five_minutes(200, 12 * HOUR, 24 * HOUR)) == pytest.approx(150)


def test_the_reading_before_a_gap_does_not_fill_it():
    readings = every_five_minutes(100, 0, HOUR) + every_five_minutes(200, 9 * HOUR, 10 * HOUR)
    assert rules.mean_of_moments(readings) == 150


def test_huge_values_have_a_mean():
    assert rules.mean_of_moments(every_five_minutes(1e308, 0, HOUR)) == pytest.approx(1e308)
