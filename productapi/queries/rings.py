import datetime
from itertools import starmap
from typing import Annotated

from msgspec import Meta

from accounts.models import Person
from database.bulk import execute
from productapi.queries.ranges import Days
from productapi.queries.shapes import Shape

# The wire's move mode is HealthKit's less one.
_DAYS = """SELECT date, move_kcal, move_goal_kcal, exercise_min, exercise_goal_min,
        stand_hours, stand_goal_hours, move_mode + 1, move_time_min, move_time_goal_min
    FROM ingest_ringday WHERE person_id = %s AND date BETWEEN %s AND %s ORDER BY date"""
MOVE_TIME = 2


class ActivityDay(Shape):
    date: datetime.date
    move_kcal: float | None
    move_goal_kcal: float | None
    exercise_min: float | None
    exercise_goal_min: float | None
    stand_hours: float | None
    stand_goal_hours: float | None
    move_mode: Annotated[int | None, Meta(description="1 for active energy, 2 for move time.")]
    move_time_min: float | None
    move_time_goal_min: float | None


def ring_days(person: Person, days: Days) -> list[ActivityDay]:
    return list(starmap(ActivityDay, execute(_DAYS, [person.pk, *days])))


def goals(day: ActivityDay) -> list[tuple[float | None, float | None]]:
    """The value and goal of Move, Exercise and Stand."""
    by_time = day.move_mode == MOVE_TIME
    move = (day.move_time_min, day.move_time_goal_min) if by_time else (day.move_kcal, day.move_goal_kcal)
    return [move, (day.exercise_min, day.exercise_goal_min), (day.stand_hours, day.stand_goal_hours)]
