"""One workout's splits, climb, fastest stretches and time at each heart rate."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Annotated

from msgspec import Meta, Struct

from ingest import catalog
from ingest.catalog import units
from ingest.instants import DAY, SECOND, from_ms
from ingest.merge.intervals import merged
from ingest.merge.rows import grouped
from ingest.models import Workout
from ingest.models.fields import unpack
from ingest.sources import plain_name
from productapi.analysis import track as analysis
from productapi.queries import samples, streams, types
from productapi.queries.ranges import Span
from productapi.queries.shapes import Shape

RUNNING = "running"
ON_FOOT = (RUNNING, "walking", "hiking")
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
_PAUSES = {"pause": "resume", "motionPaused": "motionResumed"}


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


class Effort:
    def __init__(self, workout: Workout) -> None:
        self.workout = workout
        # A workout that was never stopped can last for weeks.
        self.span = Span(
            workout.start_us, min(max(workout.sample.end_us, workout.start_us), workout.start_us + 2 * DAY)
        )
        self.clock = analysis.Clock([(self._seconds(a), self._seconds(b)) for a, b in merged(self._pauses())])

    @cached_property
    def track(self) -> analysis.Track:
        top = TOP_SPEED_ON_FOOT if self.workout.activity_type in ON_FOOT else TOP_SPEED
        found = analysis.from_route(self.fixes, self.clock, top)
        return found if found.metres else analysis.from_samples(self._distances(), self.clock, top)

    @cached_property
    def fixes(self) -> list[analysis.Fix]:
        return [analysis.Fix(self._seconds(time), *place) for time, *place in streams.places(self.workout)]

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
        return self.own_climb if self.own_climb is not None else next(reversed(self.track.climb), None)

    def splits(self, metres: float) -> list[Split]:
        if sum(self.track.metres[-1:]) > metres * MAX_SPLITS:
            return []
        found = analysis.splits(self.track, metres, self.beats)
        if self.own_climb is not None and (total := sum(one.climb or 0 for one in found)):
            found = [one._replace(climb=(one.climb or 0) * self.own_climb / total) for one in found]
        elif self.own_climb is not None:
            # The route does not say where it was.
            is_known = len(found) == 1 or not self.own_climb
            found = [one._replace(climb=self.own_climb if is_known else None) for one in found]
        return [Split(*one) for one in found]

    def figures(self) -> Figures:
        bests = []
        for length in BEST_DISTANCES if self.workout.activity_type == RUNNING else ():
            if sum(self.track.metres[-1:]) >= length * (1 - analysis.MOST_SHORT):
                seconds = analysis.fastest(self.track, length)
                bests.append(round(seconds, 2) if seconds and length / seconds <= RECORD_SPEED else None)
        return Figures(self.climb, bests, self.seconds_by_rate())

    def seconds_by_rate(self) -> dict[int, int]:
        heart: dict[int, float] = defaultdict(float)
        for rate, time in analysis.seconds_by_rate(
            self.beats, self.clock.active(self._seconds(self.span.end))
        ).items():
            heart[round(rate)] += time
        return {rate: round(time) for rate, time in heart.items()}

    def _seconds(self, instant: float) -> float:
        return (instant - self.span.start) / SECOND

    def _pauses(self) -> Iterator[tuple[int, int]]:
        began: dict[str, int] = {}
        for event in sorted(unpack(self.workout.extras).get("events", []), key=lambda event: event["start"]):
            kind, time = event["type"], from_ms(event["start"])
            if kind in _PAUSES and (event.get("end") or 0) > event["start"]:
                yield time, from_ms(event["end"])
            elif kind in _PAUSES:
                began.setdefault(_PAUSES[kind], time)
            elif kind in began:
                yield began.pop(kind), time
        yield from ((time, max(time, self.span.end)) for time in began.values())

    def _distances(self) -> list[tuple[float, float, float]]:
        """From one source, since a watch and a phone both record them: the workout's own, if it has any."""
        identifier, own = (
            distance_type(self.workout.activity_type),
            plain_name(self.workout.sample.source.name),
        )
        for info in types.stored(self.workout.person, [identifier]):
            rows = samples.readings(info.id, self.span._replace(end=self.span.end + 1)).filter(
                value__gte=0, value__lt=1e6
            )
            inside = rows.filter(end_us__lte=self.span.end + 60 * SECOND).order_by("start_us")
            by_source = grouped(
                inside.values_list("start_us", "end_us", "value", "source", "source__name"),
                lambda row: row[3],
            )
            if best := max(
                by_source.values(), key=lambda rows: (plain_name(rows[0][4]) == own, len(rows)), default=None
            ):
                found = [
                    (self._seconds(start), self._seconds(end), value or 0) for start, end, value, *_ in best
                ]
                return [(0, 0, 0)] * (found[0][0] == found[0][1]) + found
        for stream in streams.series(self.workout, [identifier], 2**31):
            points = [
                (self._seconds(1000 * time), value) for time, value in stream.points if 0 <= value < 1e6
            ]
            ends = [*(time for time, _ in points[1:]), self._seconds(self.span.end)]
            return [(time, max(end, time), value) for (time, value), end in zip(points, ends, strict=False)]
        return []


def distance_type(activity_type: str) -> str:
    return catalog.SPORT_DISTANCES.get(activity_type, catalog.WALKING_DISTANCE)
