"""HealthKit replaces a workout's short samples with long ones. Both must not count."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.importing import undo
from ingest.merge.sums import shares
from tests.support import exports as x
from tests.support import factories as f
from tests.support.factories import HOUR, MINUTE, T0
from tests.support.state import assert_equals_rebuild, days

START = T0 + 10 * HOUR

record = partial(x.record, device=x.WATCH)


def minutes():
    return [record(10, START + n * MINUTE, MINUTE) for n in range(30)]


def total(person):
    assert_equals_rebuild(person)
    return sum(days(person).values())


@pytest.mark.parametrize("fraction", [0, 400, -400])
def test_a_larger_synced_long_sample_counts_until_it_is_deleted(person, phone, load, fraction):
    load(*minutes())
    phone.send(long := f.quantity(310, START + fraction, 30 * MINUTE, **f.WATCH))
    assert total(person) == 310
    phone.send(f.deletion(long))
    assert total(person) == 300


def test_a_later_exports_larger_total_counts_until_it_is_undone(person, load):
    load(*minutes())
    later = load(record(310, START, 30 * MINUTE))
    assert total(person) == 310
    undo.undo(later)
    assert total(person) == 300


def test_a_smaller_imported_long_sample_lowers_nothing(person, phone, load):
    phone.send(*(f.quantity(10, START + n * MINUTE, MINUTE, **f.WATCH) for n in range(30)))
    load(record(290, START, 30 * MINUTE))
    assert total(person) == 300


def test_samples_that_came_the_same_way_add_up(person, load):
    load(*minutes(), record(300, START, 30 * MINUTE))
    assert total(person) == 600


@pytest.mark.parametrize(
    ("start", "length", "expected"),
    [
        (-MINUTE, MINUTE, 310),
        (30 * MINUTE, MINUTE, 310),
        (29 * MINUTE + 1000, MINUTE, 300),
        (MINUTE, 0, 310),
        (0, 1000, 300),
    ],
    ids=["before", "after", "overlapping", "no length", "inside"],
)
def test_only_what_overlaps_is_weighed(person, phone, load, start, length, expected):
    load(record(10, START + start, length))
    phone.send(f.quantity(300, START, 30 * MINUTE, **f.WATCH))
    assert total(person) == pytest.approx(expected)


def test_a_longer_sample_of_another_source_displaces_nothing(person, phone, load):
    load(record(25, START, MINUTE, sourceName="A Watch"))
    phone.send(f.quantity(300, START, 30 * MINUTE, **f.PHONE))
    assert total(person) == pytest.approx(25 + 290)


def test_across_midnight(person, phone, load):
    phone.send(f.quantity(10, T0 - 500, MINUTE, **f.WATCH))
    load(record(300, T0, 30 * MINUTE))
    assert days(person) == pytest.approx({"2024-06-09": 10 / 120, "2024-06-10": 300})
    assert_equals_rebuild(person)


@settings(max_examples=200)
@given(st.lists(st.lists(st.tuples(st.integers(-5, 25), st.integers(1, 12)), max_size=4), max_size=5))
def test_each_instant_counts_for_the_best_source_present(sources):
    """Every sample adds 1 for each unit of time, so the expected totals can be counted."""
    expected = [0, 0]
    for instant in range(20):
        present = (sum(start <= instant < start + length for start, length in source) for source in sources)
        expected[instant // 10] += next(filter(None, present), 0)
    found = shares([[(start, start + n, n) for start, n in source] for source in sources], [0, 10, 20])
    assert [sum(value for *_, value in found.get(day, ())) for day in (0, 1)] == pytest.approx(expected)
