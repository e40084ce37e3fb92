"""One made-up day, as protocol lines."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from ingest import catalog
from ingest.instants import midnight
from ingest.wire.writer import Line
from pulshealth.demo import recordings

MINUTE, HOUR = 60_000, 3_600_000
WATCH = {"sourceName": "Made-up Watch", "sourceBundleID": "example.watch", "device": "Apple Watch"}
PHONE: dict[str, Any] = {
    "sourceName": "Made-up iPhone",
    "sourceBundleID": "example.phone",
    "device": "iPhone",
}
AWAKE, CORE, DEEP, REM = 2, 3, 4, 5


@dataclass
class Habits:
    name: str
    zone: str
    steps: int
    pulse: int
    weight: float
    sport: str
    born: int = 1990
    cared_for: bool = False


class Day:
    def __init__(self, habits: Habits, day: date, age: int, now_ms: int) -> None:
        self.habits, self.day, self.age, self.now = habits, day, age, now_ms
        self.random = random.Random(f"{habits.name} {day}")
        self.start, self.end = (midnight(day.toordinal() + n, habits.zone) // 1000 for n in (0, 1))
        self.season = math.cos(2 * math.pi * (day.timetuple().tm_yday - 190) / 365)
        self.steps = self.energy = self.exercise = 0.0
        self.weight, self.oxygen, self.walking_speed = habits.weight - 0.3 * self.season, 0.97, 1.35

    def lines(self) -> Iterator[Line]:
        if self.age == 0:
            born = midnight(date(self.habits.born, 1, 1).toordinal(), "UTC") // 1000
            yield {"profile": {"name": self.habits.name, "dateOfBirth": born}}
        # A week away from the watch, which the charts show as a gap.
        if not 100 <= self.age < 107:
            for part in (
                self._night,
                self._walking,
                self._vitals,
                self._journal,
                self._workout,
                self._totals,
            ):
                yield from (line for line in part() if line.get("end", 0) <= self.now)

    def sample(self, identifier: str, kind: str, hour: float, minutes: float = 0, **fields: Any) -> Line:
        start = self.start + round(hour * HOUR)
        uuid = str(UUID(int=self.random.getrandbits(128), version=4))
        times = {"start": start, "end": start + round(minutes * MINUTE)}
        return {"uuid": uuid, "type": identifier, "kind": kind, **times, **WATCH, **fields}

    def quantity(self, name: str, value: float, hour: float, minutes: float = 0, **fields: Any) -> Line:
        return self.sample(
            catalog.QUANTITY + name, "quantity", hour, minutes, value=round(value, 3), **fields
        )

    def _night(self) -> Iterator[Line]:
        hour, up = self.random.gauss(-1, 0.4), self.random.gauss(7.6 if self.day.weekday() > 4 else 6.5, 0.3)
        yield self.sample(catalog.SLEEP, "category", hour - 0.2, (up - hour + 0.3) * 60, category=0, **PHONE)
        for cycle in range(8):
            for stage, usual in (
                (CORE, 52),
                (DEEP, max(34 - 11 * cycle, 2)),
                (REM, 10 + 6 * cycle),
                (AWAKE, 4),
            ):
                minutes = min(usual * self.random.uniform(0.7, 1.3), (up - hour) * 60)
                if minutes > 0.1:
                    yield self.sample(catalog.SLEEP, "category", hour, minutes, category=stage)
                    hour += minutes / 60

    def _walking(self) -> Iterator[Line]:
        hourly = self.habits.steps / 14 * (1 + 0.04 * self.season) * self.random.uniform(0.6, 1.35)
        for hour in range(8, 22):
            steps = round(hourly * self.random.uniform(0.2, 1.8))
            yield self.quantity("StepCount", steps, hour, 30)
            yield self.quantity("StepCount", round(steps * 0.9), hour, 30, **PHONE)
            yield self.quantity("DistanceWalkingRunning", steps * 0.74, hour, 30)
            yield self.quantity("ActiveEnergyBurned", steps * 0.048, hour, 30)
            if self.start + (hour + 0.5) * HOUR <= self.now:
                self.steps += steps
                self.energy += steps * 0.048
                self.exercise += steps / 450

    def _vitals(self) -> Iterator[Line]:
        gauss, resting = self.random.gauss, self.habits.pulse - 0.8 * self.season
        for hour in range(24):
            yield self.quantity("HeartRate", round(gauss(resting + (22 if 7 < hour < 22 else 0), 5)), hour)
        yield self.quantity("RestingHeartRate", round(gauss(resting, 1.3)), 6)
        yield self.quantity("HeartRateVariabilitySDNN", gauss(115 - resting, 5), 3)
        yield self.quantity("OxygenSaturation", min(gauss(self.oxygen, 0.007), 1), 4)
        yield self.quantity("WalkingSpeed", gauss(self.walking_speed, 0.05), 11, 1, **PHONE)
        yield self.quantity("RespiratoryRate", gauss(14.5, 0.5), 4)
        yield self.quantity("EnvironmentalAudioExposure", gauss(62, 6), 12, 30)
        yield self.quantity("DietaryWater", round(gauss(1700, 250), -1), 20, **PHONE)
        if self.random.random() < 0.8 or self.age < 7:
            weight = gauss(self.weight, 0.2)
            yield self.quantity("BodyMass", weight, 7.8, **PHONE)
            yield self.quantity("BodyFatPercentage", weight / 350, 7.8, **PHONE)

    def _journal(self) -> Iterator[Line]:
        valence = round(self.random.uniform(-0.3, 0.9), 2)
        mood = {"kind": "dailyMood", "valence": valence, "labels": ["content" if valence > 0 else "drained"]}
        dose = {"medication": "Made-up vitamin", "status": "taken", "doseQuantity": 1, "doseUnit": "count"}
        beats = [[round(n * 0.95 + self.random.gauss(0.2, 0.03), 3), False] for n in range(60)]
        yield self.sample(catalog.MOODS, "stateOfMind", 21, stateOfMind=mood, **PHONE)
        yield self.sample(
            catalog.DOSES, "medicationDose", 8, medicationDose=dose | {"scheduledAt": self.start + 8 * HOUR}
        )
        yield self.sample("HKDataTypeIdentifierHeartbeatSeries", "heartbeatSeries", 3, 1, heartbeats=beats)
        if self.age % 60 == 1:
            yield self.sample(
                catalog.ECG, "ecg", 19, 0.5, ecg=recordings.ecg(self.random, self.habits.pulse + 10)
            )

    def _workout(self) -> Iterator[Line]:
        minutes = self.random.randint(28, 55)
        session = self.sample(catalog.WORKOUT, "workout", 17.6, minutes)
        if self.age % 3 == 1:
            yield from recordings.workout(self.random, session, self.habits.sport)
            yield self.quantity("ActiveEnergyBurned", minutes * 8, 17.6, minutes)
            self.energy += minutes * 8
            self.exercise += minutes

    def _totals(self) -> Iterator[Line]:
        rings = {
            "moveKcal": self.energy,
            "exerciseMin": round(self.exercise),
            "standHours": min(round(self.steps / 700), 16),
        }
        goals = {"moveGoalKcal": 450, "exerciseGoalMin": 30, "standGoalHours": 12, "moveMode": 0}
        yield {"activitySummary": {"date": self.start, "localDate": self.day, **rings, **goals}}
        if self.age:
            series = {"func": "sum", "intervalValue": 1, "intervalUnit": "day", "deviceFilter": "all"}
            span = {"bucketStart": self.start, "bucketEnd": self.end}
            yield {
                "aggregate": {"type": catalog.STEPS, **series, **span, "value": self.steps, "unit": "count"}
            }
