"""One workout's splits, climb, fastest stretches and time at each heart rate."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta, Struct

from ingest import catalog
from ingest.catalog import units
from ingest.instants import DAY, SECOND, from_ms
from ingest.merge.intervals import merged
from ingest.merge.rows import grouped
from ingest.models import Workout
from ingest.models.fields import unpack
from ingest.sources import plain_name
from productapi.analysis import fitting
from productapi.analysis import track as analysis
from productapi.analysis.climb import Profile, profile
from productapi.queries import samples, streams, types
from productapi.queries.ranges import Span
from productapi.queries.shapes import Shape

RUNNING = "running"
ON_FOOT = (RUNNING, "walking", "hiking")
# The sports that are about covering a distance, with the types that their distance samples can have.
_DISTANCE_TYPES = {
    "running": ["DistanceWalkingRunning"],
    "walking": ["DistanceWalkingRunning"],
    "hiking": ["DistanceWalkingRunning"],
    "track_and_field": ["DistanceWalkingRunning"],
    "cycling": ["DistanceCycling"],
    "hand_cycling": ["DistanceCycling"],
    "swimming": ["DistanceSwimming"],
    "rowing": ["DistanceRowing"],
    "paddle_sports": ["DistancePaddleSports"],
    "skating": ["DistanceSkatingSports"],
    "snow_sports": ["DistanceCrossCountrySkiing", "DistanceDownhillSnowSports"],
    "wheelchair_walk": ["DistanceWheelchair"],
    "wheelchair_run": ["DistanceWheelchair"],
    "equestrian": [],
    "sailing": [],
    "surfing": [],
    "triathlon": [],
    "water_sports": [],
    # Rides and ski tours often arrive from other apps under this name.
    "other": [],
}
BEST_DISTANCES = {
    1000: "1 km",
    1609.344: "1 mile",
    5000: "5 km",
    10_000: "10 km",
    21_097.5: "Half marathon",
    42_195: "Marathon",
}
# Metres a second. Anything faster is a fault of the GPS, and no run has held the last for a kilometre.
TOP_SPEED, TOP_SPEED_ON_FOOT, RECORD_SPEED = 60, 9, 7.7
MAX_SPLITS = 10_000
# A run's totals stand for a best if it is at most this much longer.
MOST_LONG = 0.05
# Raise this when a rule changes. Stored figures with another number are calculated again.
RULES = 1
_PAUSE = {"pause": "resume"}
_MOTION_PAUSE = {"motionPaused": "motionResumed"}


class Split(Shape):
    distance_m: float
    duration_s: Annotated[float, Meta(description="Without pauses.")]
    climb_m: Annotated[float | None, Meta(description="If the watch gave a total, they add up to it.")]
    heart_rate: float | None


class Figures(Struct, omit_defaults=True):
    climb: float | None = None
    # Seconds, for as many of BEST_DISTANCES as the run has. None where gaps leave no such stretch.
    bests: list[float | None] = []
    # Whole seconds by whole beats a minute.
    heart: dict[int, int] = {}
    rules: int = 0


class Effort:
    def __init__(self, workout: Workout) -> None:
        self.workout = workout
        # A workout that was never stopped can last for weeks.
        self.span = Span(
            workout.start_us, min(max(workout.sample.end_us, workout.start_us), workout.start_us + 2 * DAY)
        )
        self.clock = self._clock()
        self.end = self.clock.active(self._seconds(self.span.end))

    @cached_property
    def track(self) -> analysis.Track | None:
        """The route or the distance samples, fitted to the workout's totals. None if neither agrees."""
        if not covers_distance(self.workout.activity_type):
            return None
        top_speed = TOP_SPEED_ON_FOOT if self.workout.activity_type in ON_FOOT else TOP_SPEED
        totals = self.end, self.workout.duration_s, self.workout.distance_m
        by_route = fitting.fitted(
            analysis.from_route(self.fixes, self.clock, top_speed), *totals, fitting.ROUTE_FACTORS
        )
        if by_route and by_route.bridged_share <= analysis.MOST_BRIDGED:
            return by_route
        distances = self._distances()
        # A single sample only repeats the total.
        if sum(1 for _, _, metres in distances if metres) < 2:
            return by_route
        by_samples = fitting.fitted(
            analysis.from_samples(distances, self.clock, top_speed), *totals, fitting.SAMPLE_FACTORS
        )
        if by_route and by_samples:
            return min(by_route, by_samples, key=lambda track: track.bridged_share)
        return by_route or by_samples

    @cached_property
    def fixes(self) -> list[analysis.Fix]:
        """The route's points while the workout was running."""
        fixes = []
        end = self._seconds(self.span.end)
        for instant, lat, lon, altitude in streams.places(self.workout):
            time = self._seconds(instant)
            # An export's times are cut to whole seconds.
            is_running = -1 <= time <= end + 1 and not self.clock.is_paused(time)
            if is_running and abs(lat) <= 90 and abs(lon) <= 180:
                fixes.append(analysis.Fix(time, lat, lon, altitude))
        return analysis.spread_out(fixes)

    @cached_property
    def profile(self) -> Profile:
        return profile(self.fixes, self.clock)

    @cached_property
    def route(self) -> analysis.Route:
        return analysis.along(self.profile.fixes, self.track, self.clock)

    @cached_property
    def beats(self) -> list[tuple[float, float]]:
        times = ((self._seconds(time), rate) for time, rate in streams.heart_rates(self.workout, self.span))
        return [
            (self.clock.active(time), rate)
            for time, rate in times
            if 0 <= time <= self._seconds(self.span.end) and 0 < rate < 400 and not self.clock.is_paused(time)
        ]

    @cached_property
    def own_climb(self) -> float | None:
        """The app sends metres. An export has it with its unit, as in "4210 cm"."""
        value, _, unit = str(self.workout.sample.metadata.get("HKElevationAscended")).strip().partition(" ")
        with suppress(ValueError, units.UnitError):
            metres = units.converted(float(value), unit or "m", "m")
            return metres if 0 <= metres < 1e6 else None
        return None

    @property
    def climb(self) -> float | None:
        if self.own_climb is not None:
            return self.own_climb
        return self.profile.totals[-1] if self.profile.totals else None

    def splits(self, metres: float) -> list[Split]:
        if not self.track or self.track.length > metres * MAX_SPLITS:
            return []
        parts = analysis.splits(self.track, metres)
        return [
            Split(part.metres, part.seconds, rise, analysis.mean_rate(self.beats, part.start, part.end))
            for part, rise in zip(parts, self._climbs(parts), strict=True)
        ]

    def figures(self) -> Figures:
        bests = []
        if self.workout.activity_type == RUNNING:
            distance = self.track.length if self.track else self.workout.distance_m or 0
            for length in BEST_DISTANCES:
                if distance >= length * (1 - analysis.MOST_SHORT):
                    bests.append(self._best(length))
        return Figures(self.climb, bests, self.seconds_by_rate(), RULES)

    def seconds_by_rate(self) -> dict[int, int]:
        heart: dict[int, float] = defaultdict(float)
        for rate, time in analysis.seconds_by_rate(self.beats, self.end).items():
            heart[round(rate)] += time
        return {rate: round(time) for rate, time in heart.items()}

    def _seconds(self, instant: float) -> float:
        return (instant - self.span.start) / SECOND

    def _best(self, length: float) -> float | None:
        """Return the seconds of the run's fastest stretch, or else of a whole run of about that length."""
        seconds = analysis.fastest(self.track, length) if self.track else None
        distance = self.workout.distance_m
        if seconds is None and distance and distance <= length * (1 + MOST_LONG):
            seconds = self.workout.duration_s * length / distance
        if seconds is None or seconds < length / RECORD_SPEED:
            return None
        return round(seconds, 2)

    def _climbs(self, parts: list[analysis.Split]) -> list[float | None]:
        """Return each split's climb, or None where it is not known. They add up to the workout's own."""
        _, times, totals = self.profile
        rises: list[float | None] = []
        for part in parts:
            if times and times[0] < part.end and part.start < times[-1]:
                before = analysis.value_at(times, totals, part.start)
                rises.append(analysis.value_at(times, totals, part.end) - before)
            else:
                rises.append(None)
        if self.own_climb is None:
            return rises
        if len(parts) == 1 or self.own_climb == 0:
            return [self.own_climb] * len(parts)
        measured = sum(rise or 0 for rise in rises)
        # The route does not say where the climb was.
        if not measured or rises[:-1].count(None):
            return [None] * len(parts)
        return [(rise or 0) * self.own_climb / measured for rise in rises]

    def _clock(self) -> analysis.Clock:
        """Return a clock that stops for the kinds of pause that the workout's duration leaves out.

        Apple's leaves out `pause` and keeps `motionPaused`. Other apps differ, so the duration decides.
        """
        events = sorted(unpack(self.workout.extras).get("events", []), key=lambda event: event["start"])
        clocks = []
        for kinds in (_PAUSE, _PAUSE | _MOTION_PAUSE, {}):
            pauses = merged(self._pauses(events, kinds))
            clocks.append(
                analysis.Clock([(self._seconds(start), self._seconds(end)) for start, end in pauses])
            )
        elapsed = self._seconds(self.span.end)
        return min(clocks, key=lambda clock: abs(clock.active(elapsed) - self.workout.duration_s))

    def _pauses(self, events: list[dict[str, Any]], kinds: dict[str, str]) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each pause. `kinds` maps a beginning event to its ending one."""
        began: dict[str, int] = {}
        for event in events:
            kind, time = event["type"], from_ms(event["start"])
            if kind in kinds and (event.get("end") or 0) > event["start"]:
                yield time, from_ms(event["end"])
            elif kind in kinds:
                began.setdefault(kinds[kind], time)
            elif kind in began:
                yield began.pop(kind), time
        yield from ((time, max(time, self.span.end)) for time in began.values())

    def _distances(self) -> list[tuple[float, float, float]]:
        """From one source, since a watch and a phone both record them: the workout's own, if it has any."""
        identifiers = [catalog.QUANTITY + name for name in _DISTANCE_TYPES[self.workout.activity_type]]
        recorder = plain_name(self.workout.sample.source.name)
        for info in types.stored(self.workout.person, identifiers):
            rows = samples.readings(info.id, self.span._replace(end=self.span.end + 1)).filter(
                value__gte=0, value__lt=1e6
            )
            inside = rows.filter(end_us__lte=self.span.end + 60 * SECOND).order_by("start_us")
            by_source = grouped(
                inside.values_list("start_us", "end_us", "value", "source", "source__name"),
                lambda row: row[3],
            )
            if best := max(
                by_source.values(),
                key=lambda rows: (plain_name(rows[0][4]) == recorder, len(rows)),
                default=None,
            ):
                found = [
                    (self._seconds(start), self._seconds(end), value or 0) for start, end, value, *_ in best
                ]
                return [(0, 0, 0)] * (found[0][0] == found[0][1]) + found
        for stream in streams.series(self.workout, identifiers, 2**31):
            points = [
                (self._seconds(1000 * time), value) for time, value in stream.points if 0 <= value < 1e6
            ]
            ends = [*(time for time, _ in points[1:]), self._seconds(self.span.end)]
            return [(time, max(end, time), value) for (time, value), end in zip(points, ends, strict=False)]
        return []


def covers_distance(activity_type: str) -> bool:
    """Return whether the sport has splits and a speed. The few steps of a yoga class make neither."""
    return activity_type in _DISTANCE_TYPES
