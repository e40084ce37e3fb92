"""From a Workout element to a sample with its route."""

from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

from django.utils.translation import gettext, gettext_noop

from ingest import catalog
from ingest.catalog.units import converted
from ingest.errors import Skip
from ingest.files.apple.records import RecordParser
from ingest.files.apple.routes import Routes
from ingest.files.apple.values import instant, number
from ingest.files.slices import WorkoutSample
from ingest.models import Kind
from ingest.wire import lines
from ingest.wire.samples import workout_detail
from ingest.wire.workouts import with_app_names

_FIGURES = {"min": "minimum", "avg": "average", "max": "maximum", "sum": "sum"}
_PARTS = gettext_noop("Parts of workouts")


class Workouts:
    def __init__(self, records: RecordParser, routes: Routes) -> None:
        self.records, self.routes = records, routes

    def workout(self, element: Element) -> WorkoutSample:
        start, end = instant(element.get("startDate")), instant(element.get("endDate"))
        activity = element.get("workoutActivityType", "").removeprefix("HKWorkoutActivityType") or "Other"
        statistics = self._statistics(element)
        energy = statistics.get(catalog.ACTIVE_ENERGY)
        # Old exports write a total of 0 where none was recorded.
        workout = lines.Workout(
            activity_type=activity,
            duration=self._duration(element, start, end),
            total_distance_meters=self._amount(element, "totalDistance", "m"),
            total_energy_kcal=self._amount(element, "totalEnergyBurned", "kcal")
            or (energy and energy.sum)
            or None,
            statistics_detail=statistics,
            events=list(self._events(element)),
            activities=list(self._activities(element, activity)),
        )
        traits, metadata = self.records.other(element, catalog.WORKOUT, Kind.WORKOUT)
        uuid, route = self.records.new_uuid(), self.routes.points(element)
        detail = workout_detail(with_app_names(workout))
        return WorkoutSample(uuid, start, end, None, traits, metadata, detail, route=route)

    @contextmanager
    def _part(self) -> Iterator[None]:
        """If a part of a workout is unreadable, report it and store the workout without it."""
        try:
            yield
        except Skip as reason:
            self.records.report.skip(_PARTS, str(reason))

    def _amount(self, element: Element, name: str, unit: str) -> float | None:
        with self._part():
            if element.get(name) and (amount := number(element.get(name))):
                return converted(amount, element.get(f"{name}Unit"), unit)
        return None

    def _duration(self, element: Element, start: int, end: int) -> float:
        return self._amount(element, "duration", "s") or (end - start) / 1e6

    def _statistics(self, element: Element) -> dict[str, lines.Statistics | None]:
        """The element's direct statistics, without those of the activities nested in it."""
        found: dict[str, lines.Statistics | None] = {}
        for child in element.findall("WorkoutStatistics"):
            with self._part():
                identifier, unit = child.get("type", ""), child.get("unit")
                entry = catalog.entries().get(identifier)
                if not entry:
                    raise Skip(gettext("a statistic is of a type that has no canonical unit"))
                given = {
                    ours: number(child.get(theirs)) for ours, theirs in _FIGURES.items() if child.get(theirs)
                }
                found[identifier] = lines.Statistics(
                    **{n: converted(v, unit, entry.unit) for n, v in given.items()}
                )
        return found

    def _events(self, element: Element) -> Iterator[lines.Event]:
        for child in element.findall("WorkoutEvent"):
            with self._part():
                name = child.get("type", "").removeprefix("HKWorkoutEventType")
                start, seconds = _milliseconds(child.get("date")), self._amount(child, "duration", "s")
                metadata = {
                    entry.get("key", ""): entry.get("value") for entry in child.findall("MetadataEntry")
                }
                end = start + seconds * 1000 if seconds and 0 < seconds < 1e7 else None
                yield lines.Event(name[:1].lower() + name[1:], start, end, metadata=metadata or None)

    def _activities(self, element: Element, activity: str) -> Iterator[lines.Activity]:
        for child in element.findall("WorkoutActivity"):
            with self._part():
                start = _milliseconds(child.get("startDate"))
                end = _milliseconds(child.get("endDate")) if child.get("endDate") else None
                duration = self._duration(child, start * 1000, (end or start) * 1000)
                yield lines.Activity(
                    activity, start, duration, end, statistics=self._statistics(child) or None
                )


def _milliseconds(text: str | None) -> int:
    if found := instant(text) // 1000:
        return found
    raise Skip(gettext("a date is missing or unreadable"))
