"""A workout's name and distance as the app would give them, wherever the workout came from."""

import math
import re
from collections.abc import Mapping

from msgspec.structs import replace

from ingest import catalog
from ingest.wire import lines

DISTANCE = f"{catalog.QUANTITY}Distance"
TRIATHLON = "triathlon"
# Where the app's name is not simply HealthKit's in snake case.
_APP_NAMES = {
    "cardio_dance": "dance",
    "cross_country_skiing": "snow_sports",
    "dance_inspired_training": "dance",
    "downhill_skiing": "snow_sports",
    "equestrian_sports": "equestrian",
    "high_intensity_interval_training": "hiit",
    "preparation_and_recovery": "recovery",
    "skating_sports": "skating",
    "snowboarding": "snow_sports",
    "social_dance": "dance",
    "surfing_sports": "surfing",
    "swim_bike_run": TRIATHLON,
    "traditional_strength_training": "strength_training",
    "underwater_diving": "diving",
    "wheelchair_run_pace": "wheelchair_run",
    "wheelchair_walk_pace": "wheelchair_walk",
}
_LEGS = {
    f"{DISTANCE}Swimming": "swimming",
    f"{DISTANCE}Cycling": "cycling",
    f"{DISTANCE}WalkingRunning": "running",
}


def with_app_names(workout: lines.Workout) -> lines.Workout:
    """For an imported workout, whose parts have no name of their own and carry the workout's."""
    name = _app_name(workout.activity_type)
    parts = [
        replace(part, activity_type=_leg(part) if name == TRIATHLON else name)
        if part.activity_type == workout.activity_type
        else part
        for part in workout.activities or ()
    ]
    return replace(workout, activity_type=name, activities=parts or None)


def named(activity_type: str) -> str:
    """The app sends a sport that it has no name for by its number, as in "activity_8"."""
    prefix, _, number = activity_type.partition("_")
    name = catalog.workout_numbers().get(number) if prefix == "activity" else None
    return _app_name(name) if name else activity_type


def _app_name(healthkit_name: str) -> str:
    snake_case = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", healthkit_name).lower()
    return _APP_NAMES.get(snake_case, snake_case)


def distance(workout: lines.Workout) -> float | None:
    """The app sends a total only for walks, runs and rides. Other sports have it in their statistics."""
    if workout.total_distance_meters:
        return workout.total_distance_meters
    by_type = _distances(workout.statistics_detail) or workout.statistics or {}
    metres = sum(size for identifier, size in by_type.items() if size and identifier.startswith(DISTANCE))
    return metres if 0 < metres < math.inf else workout.total_distance_meters


def _leg(part: lines.Activity) -> str:
    """A triathlon's leg is the sport in which it covers the most distance."""
    sports = {_LEGS[name]: size for name, size in _distances(part.statistics).items() if name in _LEGS}
    return max(sports, key=sports.__getitem__, default="transition")


def _distances(statistics: Mapping[str, lines.Statistics | None] | None) -> dict[str, float]:
    return {
        identifier: figures.sum
        for identifier, figures in (statistics or {}).items()
        if identifier.startswith(DISTANCE) and figures and figures.sum
    }
