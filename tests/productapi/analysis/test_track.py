import math
from itertools import accumulate

import pytest

from productapi.analysis.climb import profile
from productapi.analysis.track import (
    Clock,
    Fix,
    fastest,
    from_route,
    from_samples,
    mean_rate,
    metres_between,
    splits,
)

DEGREE = 6_371_000 * math.pi / 180


def along(speeds, heights=()):
    """Northwards, one fix a second."""
    heights = [*heights, *[None] * (len(speeds) + 1)]
    return [Fix(n, metres / DEGREE, 0, heights[n]) for n, metres in enumerate([0, *accumulate(speeds)])]


def track(fixes, pauses=()):
    clock = Clock(pauses)
    return from_route([fix for fix in fixes if not clock.is_paused(fix.time)], clock, 9)


def test_a_known_distance():
    # A quarter of the equator, and a degree of longitude at 60° north, which is about half of one there.
    assert metres_between(Fix(0, 0, 0), Fix(0, 0, 90)) == pytest.approx(90 * DEGREE)
    assert metres_between(Fix(0, 60, 179.5), Fix(0, 60, -179.5)) == pytest.approx(DEGREE / 2, rel=1e-4)


def test_splits_and_the_fastest_stretch_across_them():
    run = track(along([2] * 250 + [4] * 250 + [2] * 500))
    found = splits(run, 1000)
    beats = [(0, 100), (60, 100), (180, 160), (300, 160)]
    assert [value for one in found for value in one[:2]] == pytest.approx([1000, 375, 1000, 375, 500, 250])
    assert mean_rate(beats, found[0].start, found[0].end) == pytest.approx((180 * 100 + 195 * 160) / 375)
    assert (fastest(run, 1000), fastest(run, 5000)) == (pytest.approx(250), None)


def test_a_pause_adds_no_time_and_no_distance():
    run = track(along([4] * 100 + [1] * 300 + [4] * 150), [(100, 400)])
    assert splits(run, 1000)[0][:2] == pytest.approx((1000, 250))


@pytest.mark.parametrize("fault", [[900], [900, -900]])
def test_a_jump_makes_no_record(fault):
    assert fastest(track(along([4] * 300 + fault + [4] * 300)), 1000) == pytest.approx(250)


def test_a_gap_makes_no_record():
    fixes = along([4] * 200 + [8] * 100 + [4] * 200)
    assert fastest(track(fixes[:201] + fixes[300:]), 1000) is None
    assert splits(track(fixes[:201] + fixes[300:]), 1000)[1].seconds == pytest.approx(250)


def test_wobbles_are_no_climb():
    heights = [10, 12, 10, 12, 10, 14, 20, 19, 21]
    fixes = [Fix(30 * number, 0, 0, height) for number, height in enumerate(heights)]
    assert profile(fixes, Clock()).totals[-1] == 11


def test_samples_with_a_stop_between_them():
    run = from_samples([(0, 100, 500), (200, 300, 1000)], Clock(), 60)
    assert [one[:2] for one in splits(run, 1000)] == [(1000, 250), (500, 50)]
