"""Exercise sessions. They hold no totals: those are their app's other records of the same time."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ingest import catalog
from ingest.batch import NewSample
from ingest.feeds.health_connect_types import table
from ingest.instants import SECOND
from ingest.merge.intervals import Cover
from ingest.wire import lines
from ingest.wire.samples import workout_detail

EXPORT_TABLE = "health-connect-export"
_ENERGY = f"{catalog.QUANTITY}ActiveEnergyBurned"
_TOTALLED = (catalog.WALKING_DISTANCE, catalog.STEPS, _ENERGY)


@dataclass
class Session:
    sample: NewSample
    sport: str
    totals: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    # By type, the end of the last record that was added.
    counted_until: Counter[str] = field(default_factory=Counter)


def sport_of(code: Any) -> str:
    """The PulsHealth app's name for the database's number, by way of the webhook's number."""
    written = table()["exercises"].get(str(table(EXPORT_TABLE)["exercises"].get(str(code))))
    for own, names in table("activities")["names"].items():
        if written in (own.replace("_", " "), *names):
            return str(own)
    return "other"


class Workouts:
    def __init__(self, sessions: list[Session]) -> None:
        self.by_app: dict[str | None, list[Session]] = defaultdict(list)
        spans = defaultdict(list)
        for session in sorted(sessions, key=_start):
            self.by_app[session.sample.traits.source_name].append(session)
            if session.sport in catalog.SPORT_DISTANCES:
                spans[session.sport].append((session.sample.start, session.sample.end))
        self.sports = {catalog.SPORT_DISTANCES[sport]: Cover(spans[sport]) for sport in sorted(spans)}

    def count(self, identifier: str, span: tuple[int, int], value: float, app: str) -> None:
        """Add a record to the totals of its app's session, if it lies inside one. They come oldest first."""
        if identifier not in _TOTALLED:
            return
        sessions = self.by_app.get(app, [])
        index = bisect_right(sessions, span[0] + SECOND, key=_start) - 1
        if index < 0 or span[1] > sessions[index].sample.end + SECOND:
            return
        session = sessions[index]
        # One app may have the same time from a watch and from the phone.
        if span[0] + SECOND > session.counted_until[identifier]:
            session.totals[identifier] += value
            session.counted_until[identifier] = span[1]

    def distance_type(self, span: tuple[int, int]) -> str:
        """The type that the store would move this distance to. A second import must look for it there."""
        length = max(span[1] - span[0], 1)
        for identifier, cover in self.sports.items():
            if 2 * cover.within(span[0], span[0] + length) > length:
                return identifier
        return catalog.WALKING_DISTANCE

    def samples(self) -> Iterator[NewSample]:
        for sessions in self.by_app.values():
            for session in sessions:
                sample, totals = session.sample, session.totals
                statistics: dict[str, lines.Statistics | None] = {}
                if totals[catalog.STEPS]:
                    statistics[catalog.STEPS] = lines.Statistics(sum=totals[catalog.STEPS])
                line = lines.Workout(
                    session.sport,
                    (sample.end - sample.start) / SECOND,
                    total_energy_kcal=totals[_ENERGY] or None,
                    total_distance_meters=totals[catalog.WALKING_DISTANCE] or None,
                    statistics_detail=statistics or None,
                )
                sample.detail = workout_detail(line)
                yield sample


def _start(session: Session) -> int:
    return session.sample.start
