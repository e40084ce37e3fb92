"""Workouts added up, and one workout's splits."""

from typing import get_args

from rest_framework import serializers

from ingest.models import Workout
from ingest.wire.workouts import named
from productapi.endpoint import endpoint
from productapi.parameters import Choice, Length, Query, Uuid, time_range
from productapi.queries import efforts, sessions, training
from productapi.queries.shapes import Shape


class Totals(Shape):
    totals: list[training.Total]


class Bests(Shape):
    bests: list[training.Best]


class Splits(Shape):
    splits: list[efforts.Split]


@endpoint(
    "getTrainingTotals",
    "Workouts",
    **time_range(required=False),
    every=Choice(get_args(training.Every), default="week", help_text="The length of a period."),
    activityType=serializers.CharField(required=False, help_text="Only this sport."),
)
def totals(query: Query) -> Totals:
    """Add up workouts by sport and period.

    Oldest first, in the person's zone, with weeks from Monday. A session that two apps recorded counts once.
    """
    sport = query["activityType"] and named(query["activityType"])
    return Totals(training.totals(query.person, query.span, query["every"], sport))


@endpoint("getTrainingBests", "Workouts", **time_range(required=False))
def bests(query: Query) -> Bests:
    """List personal bests.

    The fastest 1 km, mile, 5 km, 10 km, half marathon and marathon within any run, and then the longest
    workout of each sport.
    """
    return Bests([best for best, _ in training.bests(query.person, query.span)])


@endpoint(
    "getWorkoutSplits",
    "Workouts",
    uuid=Uuid(),
    meters=Length(
        default=1000, min_value=25, max_value=100_000, help_text="A split's length. A mile is 1609.344."
    ),
)
def splits(query: Query) -> Splits:
    """Get a workout's splits.

    They add up to its distance and duration, and the last may be shorter. The list is empty if neither its
    route nor its distance samples agree with those, and for a sport such as yoga.
    """
    return Splits(efforts.Effort(sessions.completed(query.row(Workout))).splits(query["meters"]))
