"""Which of a person's types have rows in some days."""

from datetime import date

import pytest

from productapi.queries import types
from productapi.queries.ranges import Days
from tests.support import factories
from tests.support.factories import DAY, HOUR, T0


@pytest.mark.parametrize(
    ("day", "has_rows", "queries"), [(8, True, 1), (9, False, 5), (10, True, 5), (12, True, 1)]
)
def test_a_type_is_searched_only_between_its_oldest_and_newest_row(
    person, phone, django_assert_num_queries, day, has_rows, queries
):
    # On 8, 10 and 12 June.
    phone.send(*(factories.workout(T0 + days * DAY + 8 * HOUR) for days in (-2, 0, 2)))
    workouts = types.types_with_rows(person)
    assert len(workouts) == 1
    with django_assert_num_queries(queries):
        with_rows = types.with_rows_in(person, workouts, Days(date(2024, 6, day), date(2024, 6, day)))
    assert bool(with_rows) == has_rows
