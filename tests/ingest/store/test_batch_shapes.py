"""The number of queries does not depend on how a batch is divided. benchmarks/shapes.py has the times."""

import pytest
from django.db import connection

from database import bulk
from tests.support import factories as f
from tests.support.factories import T0

RUN = f.workout()
SHAPES = {
    "series lines": lambda n: f.series(RUN, (T0 + n, 1)),
    "series of many workouts": lambda n: f.series(f.workout(), (T0, 1)),
    "route lines": lambda n: f.route(RUN, T0 + n),
    "routes of many workouts": lambda n: f.route(f.workout(), T0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_streams(phone, shape, monkeypatch):
    """On PostgreSQL, raw queries bypass Django's cursor."""
    queries, real = [], bulk.execute
    monkeypatch.setattr(bulk, "execute", lambda *args: queries.append(1) or real(*args))
    lines = [SHAPES[shape](n) for n in range(1000)]
    for new_points in (1000, 0):
        queries.clear()
        with connection.execute_wrapper(lambda run, *args: queries.append(1) or run(*args)):
            assert sum(phone.send(*lines).values()) == new_points
        assert 0 < len(queries) <= 80
