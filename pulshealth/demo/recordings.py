"""Made-up workouts and ECGs."""

import math
import random
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from ingest import catalog
from ingest.wire.writer import Line

SPEEDS = {"running": 3.0, "cycling": 6.5, "walking": 1.5}
METRES_IN_A_DEGREE = 111_195
# Each wave of a heartbeat: its place and width in seconds, and its height in microvolts.
_WAVES = ((0.15, 0.025, 90), (0.29, 0.008, -90), (0.32, 0.01, 950), (0.35, 0.01, -200), (0.58, 0.05, 240))


def workout(rng: random.Random, sample: Line, sport: str) -> Iterator[Line]:
    """A loop in the open sea, so that it is nobody's neighbourhood."""
    start, end = sample["start"], sample["end"]
    seconds, times = (end - start) / 1000, range(start, end + 1, 15_000)
    metres = seconds * SPEEDS[sport] * rng.uniform(0.92, 1.08)
    bends = [(n, rng.uniform(0.1, 0.5) / n, rng.uniform(0, 6)) for n in (2, 3, 5, 9)]
    shape, pulse = [], []
    for time in times:
        angle = math.tau * (time - start) / (end - start)
        wobble = sum(size * math.sin(n * angle + phase) for n, size, phase in bends)
        shape.append(
            ((1 + 0.4 * wobble) * math.sin(angle), (1 + 0.4 * wobble) * math.cos(angle), 40 + 45 * wobble)
        )
        pulse.append(round(148 - 55 * math.exp(-3 * angle) + 35 * wobble + rng.gauss(0, 1.2)))
    size = metres / METRES_IN_A_DEGREE / sum(math.dist(a[:2], b[:2]) for a, b in pairwise(shape))
    route = [
        {"t": time, "lat": size * north, "lon": size * east - 20, "alt": round(height, 1)}
        for time, (north, east, height) in zip(times, shape, strict=True)
    ]
    laps = range(start, end, round(seconds * 1000 * SPEEDS[sport] * 333 / metres))
    statistics = {catalog.HEART_RATE: {"min": min(pulse), "avg": sum(pulse) / len(pulse), "max": max(pulse)}}
    detail = {
        "activityType": sport,
        "duration": seconds,
        "totalDistanceMeters": round(metres),
        "totalEnergyKcal": seconds / 60 * 8,
        "statisticsDetail": statistics,
        "events": [{"type": "lap", "start": a, "end": b} for a, b in pairwise([*laps, end])],
    }
    points = [{"t": time, "value": value} for time, value in zip(times, pulse, strict=True)]
    yield sample | {"workout": detail}
    yield {"route": {"workoutUUID": sample["uuid"], "points": route}}
    yield {"series": {"workoutUUID": sample["uuid"], "type": catalog.HEART_RATE, "points": points}}


def ecg(rng: random.Random, pulse: int, is_regular: bool = True) -> dict[str, Any]:
    beats = [
        0,
        *accumulate(60 / pulse * (1 if is_regular else rng.uniform(0.75, 1.45)) for _ in range(pulse)),
    ]
    shape = _WAVES if is_regular else [(at - 0.2, *rest) for at, *rest in _WAVES[1:]]

    def microvolts(second: float) -> float:
        place = second - beats[bisect_right(beats, second) - 1]
        waves = sum(height * math.exp(-(((place - at) / width) ** 2) / 2) for at, width, height in shape)
        return round(waves + 25 * math.sin(second) + rng.gauss(0, 5), 1)

    return {
        "classification": "sinusRhythm",
        "averageHeartRateBpm": pulse,
        "samplingFrequencyHz": 512,
        "symptomsStatus": "none",
        "voltagesUV": [microvolts(n / 512) for n in range(30 * 512)],
    }
