import pytest

from productapi.analysis.trends import Series, beyond_chance, change_of_frequency, change_of_level
from tests.support.series import LAST, SHIFTS, made_up, share_reported


def found(series, smallest=0):
    return change_of_level(series, LAST, lambda level: smallest)


def exact(value_at, length=200):
    return Series(list(range(LAST - length + 1, LAST + 1)), [value_at(age) for age in range(length)[::-1]])


def test_steady_series_are_seldom_reported():
    assert share_reported(SHIFTS["steady"], 300) <= 0.03


@pytest.mark.parametrize(
    "name", ["a step of 2 for 28 days", "a step of 3 for 14 days", "a drift of 3 over a year"]
)
def test_changes_are_found(name):
    assert share_reported(SHIFTS[name], 100) >= 0.9


def test_a_step_has_its_day_and_both_levels():
    change = found(exact(lambda age: 70 if age < 20 else 60), 3)
    assert (change.since, change.before.value, change.after) == (LAST - 19, 60, (70, LAST - 19, LAST))


def test_a_weeks_gain_is_given_by_its_last_days():
    change = found(exact(lambda age: 80 + 0.4 * max(7 - age, 0)), 1.5)
    assert (change.is_gradual, change.since, change.before.value) == (True, LAST - 6, 80)
    assert change.after.value == pytest.approx((82.4 + 82.8) / 2)


def test_a_change_too_small_to_matter_is_none():
    assert found(exact(lambda age: 62 if age < 30 else 60), 3) is None


def test_the_first_weeks_an_old_change_and_an_episode_that_is_over_make_none():
    assert found(exact(lambda age: 90 if age < 14 else 60, length=40)) is None
    assert found(exact(lambda age: 90 if age < 60 else 60).between(0, LAST - 30)) is None
    assert found(exact(lambda age: 90 if 10 < age < 40 else 60)) is None


def test_a_mistyped_last_value_moves_no_level():
    series = made_up(1, SHIFTS["a step of 3 for 14 days"])
    series.values[-1] = 1030
    assert found(series).size == pytest.approx(3, abs=1)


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
