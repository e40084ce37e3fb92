from itertools import pairwise
from statistics import fmean, median

import pytest

from productapi.analysis.series import Series, beyond_chance
from productapi.analysis.trends import Criteria, change_of_level
from productapi.analysis.trends.frequency import change_of_frequency
from productapi.analysis.trends.locating import locate
from productapi.analysis.trends.ranks import Shift
from tests.support.series import LAST, made_up, times

STEPS, PULSE, WEIGHT = Criteria(carried_from=300), Criteria(3), Criteria(1.5, has_quick_rule=True)


def found(series, criteria=STEPS):
    return change_of_level(series, LAST, criteria)


def exact(value_at, length=200):
    return Series(list(range(LAST - length + 1, LAST + 1)), [value_at(age) for age in range(length)[::-1]])


@pytest.mark.parametrize(
    "changed",
    [
        times(1, ()),
        times(3, range(2, 6)),
        times(2, range(14, 28)),
        lambda value, age: 100 if age < 27 and age % 3 == 0 else value,
    ],
    ids=["steady", "a burst", "a holiday", "a phone at home"],
)
def test_what_is_no_lasting_change_is_seldom_reported(changed):
    assert sum(bool(found(made_up(seed, changed))) for seed in range(100)) <= 7


@pytest.mark.parametrize(("factor", "days"), [(0.5, 28), (2, 28), (0.6, 56), (0.5, 140)])
def test_a_step_is_found_and_dated_and_its_levels_are_plain_means(factor, days):
    errors = []
    for seed in range(40):
        series = made_up(seed, times(factor, range(days)))
        if change := found(series):
            assert (change.size > 0) == (factor > 1)
            errors.append(abs(change.since - (LAST - days + 1)))
            for level in (change.before, change.after):
                assert level.value == pytest.approx(fmean(series.between(level.first, level.last).values))
    assert len(errors) >= 36
    assert median(errors) <= 3


def test_a_change_once_found_seldom_comes_and_goes():
    pauses = 0
    for seed in range(10):
        series = made_up(seed, times(0.6, range(80)))
        reported = [bool(change_of_level(series, day, STEPS)) for day in range(LAST - 70, LAST)]
        pauses += list(pairwise(reported)).count((True, False))
        assert reported[-1]
    assert pauses <= 3


def test_a_step_has_its_day_and_both_levels():
    change = found(exact(lambda age: 70 if age < 20 else 60), PULSE)
    assert (change.since, change.before.value, change.after) == (LAST - 19, 60, (70, LAST - 19, LAST))


@pytest.mark.parametrize("oldest", [80, 60])
def test_the_level_before_does_not_reach_over_an_older_change(oldest):
    change = found(exact(lambda age: 55 if age < 30 else 70 if age < 120 else oldest), PULSE)
    assert (change.since, change.before) == (LAST - 29, (70, LAST - 119, LAST - 30))


def test_a_weeks_gain_is_given_by_its_last_days():
    change = found(exact(lambda age: 80 + 0.4 * max(7 - age, 0)), WEIGHT)
    assert change.is_gradual
    assert change.is_quick
    assert (change.since, change.before.value) == (LAST - 6, 80)
    assert change.after.value == pytest.approx((82.4 + 82.8) / 2)


def test_a_long_loss_is_dated_to_its_start_though_the_short_rule_sees_its_end():
    change = found(exact(lambda age: 100 - 0.12 * max(100 - age, 0), length=364), WEIGHT)
    assert (change.is_gradual, change.is_quick, change.before.value) == (True, False, 100)
    assert change.since == pytest.approx(LAST - 99, abs=2)


def test_a_gain_after_a_loss_is_dated_to_its_start():
    series = exact(lambda age: 81.5 + 0.01 * (age - 95) if age >= 95 else 80 + 0.04 * max(80 - age, 0))
    change = locate(series, Shift(1, LAST - 195, LAST - 13, LAST), WEIGHT.smallest)
    assert (change.since, change.before.value, change.is_gradual) == (LAST - 79, 80, True)


def test_one_weighing_back_at_the_old_level_ends_a_quick_gain():
    assert found(exact(lambda age: 82 if age < 5 else 80), WEIGHT).is_quick
    assert found(exact(lambda age: 82 if 0 < age < 5 else 80), WEIGHT) is None


def test_one_mistyped_weight_makes_none():
    assert found(exact(lambda age: 803 if age == 0 else 80 + age % 2 / 2), WEIGHT) is None


def test_very_low_days_count_from_seven_in_a_row():
    assert found(exact(lambda age: 100 if age < 6 else 7000 + age % 7)) is None
    assert found(exact(lambda age: 100 if age < 14 else 7000 + age % 7)).after.value == 100


def test_a_change_too_small_to_matter_is_none():
    assert found(exact(lambda age: 62 if age < 30 else 60), PULSE) is None


def test_the_first_weeks_an_old_change_and_an_episode_that_is_over_make_none():
    assert found(exact(lambda age: 90 if age < 14 else 60, length=55), PULSE) is None
    assert found(exact(lambda age: 90 if age < 60 else 60).between(0, LAST - 30), PULSE) is None
    assert found(exact(lambda age: 90 if 20 < age < 40 else 60), PULSE) is None


@pytest.mark.parametrize(
    ("ages", "is_trend"), [((1, 3, 6, 9, 12), True), ((1, 2, 3, 4, 5), False), ((1, 9), False)]
)
def test_a_symptom_must_be_logged_often_and_for_over_a_week(ages, is_trend):
    logged = Series(sorted(LAST - age for age in ages), [1.0] * len(ages))
    change = change_of_frequency(logged, range(LAST - 300, LAST + 1), LAST)
    assert bool(change) == is_trend
    assert not change or (change.since, change.before.value, change.after.value) == (LAST - 12, 0, 5 / 13)


def test_a_difference_within_the_usual_variation():
    # The deviation is 1.155, so two widened standard errors of means of four days are 2.45.
    assert not beyond_chance([1, 3, 1, 3], [3.4, 5.4, 3.4, 5.4])
    assert beyond_chance([1, 3, 1, 3], [3.5, 5.5, 3.5, 5.5])
