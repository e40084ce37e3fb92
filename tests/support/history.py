"""A made-up health history as the app would send it: about 900 samples a day, of 30 types."""

import gzip
import json
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from typing import Any, NamedTuple
from uuid import UUID

BATCH = 1_000
DAY_MS = 86_400_000
TODAY_MS = int(time.time() * 1000) // DAY_MS * DAY_MS
Q = "HKQuantityTypeIdentifier"
SLEEP = "HKCategoryTypeIdentifierSleepAnalysis"


class Stream(NamedTuple):
    type: str
    unit: str
    per_day: int
    low: float
    high: float
    # Cumulative types cover an interval, and come from the phone as well as the watch.
    cumulative: bool = False


STREAMS = [
    Stream(f"{Q}HeartRate", "count/min", 320, 50, 150),
    Stream(f"{Q}ActiveEnergyBurned", "kcal", 200, 0.1, 5, True),
    Stream(f"{Q}BasalEnergyBurned", "kcal", 70, 15, 30, True),
    Stream(f"{Q}StepCount", "count", 60, 10, 400, True),
    Stream(f"{Q}DistanceWalkingRunning", "m", 60, 8, 300, True),
    Stream(SLEEP, "", 24, 2, 5),
    Stream(f"{Q}AppleExerciseTime", "min", 24, 1, 1, True),
    Stream(f"{Q}AppleStandTime", "min", 20, 1, 5, True),
    Stream(f"{Q}EnvironmentalAudioExposure", "dBASPL", 20, 40, 85),
    Stream(f"{Q}RespiratoryRate", "count/min", 16, 12, 18),
    Stream(f"{Q}PhysicalEffort", "kcal/hr*kg", 16, 1, 8),
    Stream(f"{Q}OxygenSaturation", "%", 10, 0.94, 1),
    Stream(f"{Q}WalkingSpeed", "m/s", 10, 1, 1.6),
    Stream(f"{Q}WalkingStepLength", "m", 10, 0.6, 0.8),
    Stream(f"{Q}HeartRateVariabilitySDNN", "ms", 6, 20, 90),
    Stream(f"{Q}WalkingDoubleSupportPercentage", "%", 6, 0.2, 0.3),
    Stream(f"{Q}FlightsClimbed", "count", 5, 1, 3, True),
    Stream(f"{Q}TimeInDaylight", "min", 5, 1, 5, True),
    Stream(f"{Q}HeadphoneAudioExposure", "dBASPL", 3, 50, 80),
    Stream(f"{Q}DietaryWater", "mL", 3, 200, 500, True),
    Stream(f"{Q}DietaryEnergyConsumed", "kcal", 2, 500, 1200, True),
    Stream(f"{Q}WalkingAsymmetryPercentage", "%", 2, 0, 0.05),
    Stream(f"{Q}DistanceCycling", "m", 1, 500, 9000, True),
    Stream(f"{Q}RestingHeartRate", "count/min", 1, 50, 65),
    Stream(f"{Q}WalkingHeartRateAverage", "count/min", 1, 85, 110),
    Stream(f"{Q}BodyMass", "kg", 1, 70, 74),
    Stream(f"{Q}BodyFatPercentage", "%", 1, 0.18, 0.22),
    Stream(f"{Q}BodyMassIndex", "count", 1, 22, 24),
    Stream(f"{Q}VO2Max", "ml/kg*min", 1, 38, 44),
    Stream(f"{Q}AppleSleepingWristTemperature", "degC", 1, 35, 36),
]
VITALS = [
    Stream(f"{Q}BloodPressureSystolic", "mmHg", 2, 110, 160),
    Stream(f"{Q}BloodPressureDiastolic", "mmHg", 2, 65, 95),
    Stream(f"{Q}BloodGlucose", "mg/dL", 288, 60, 200),
]
PER_DAY = sum(stream.per_day for stream in STREAMS)

_CONTEXT = (
    '{"timeZoneID":"Europe/Berlin","utcOffsetSeconds":3600,"source":"device_current",'
    '"confidence":"inferred","tzdbVersion":"2025b"}'
)
_GOALS = {"moveGoalKcal": 450, "exerciseGoalMin": 30, "standGoalHours": 12}
_SOURCE = '"sourceName":"{0}","sourceBundleID":"com.apple.health.{1}","sourceVersion":"11.2.1","device":"{0}"'
_WATCH = _SOURCE.format("Apple Watch", "0A1B2C3D-4E5F-4A6B-8C7D-9E0F1A2B3C4D")
_PHONE = _SOURCE.format("iPhone", "9F8E7D6C-5B4A-4392-8170-6F5E4D3C2B1A")


def new_uuid(rng: random.Random) -> str:
    return str(UUID(int=rng.getrandbits(128), version=4)).upper()


def body(rng: random.Random, label: str, **lines: list[str]) -> bytes:
    """`lines` are given in wire order, each under the name of its count."""
    header = {
        "schemaVersion": 1,
        "clientVersion": "benchmark",
        "timeZoneID": "Europe/Berlin",
        "batchID": new_uuid(rng),
        "deviceID": "benchmark",
        "type": label,
        "reason": "backfill",
        "exportedAt": TODAY_MS,
    } | {f"{name}Count": len(group) for name, group in lines.items()}
    text = "\n".join([json.dumps(header), *(line for group in lines.values() for line in group), ""])
    return gzip.compress(text.encode(), compresslevel=4)


def sample_line(rng: random.Random, stream: Stream, start: float) -> str:
    end, source, metadata = start, _WATCH, ""
    if stream.type == SLEEP:
        end, reading = start + 1_200_000, f'"kind":"category","category":{rng.randint(2, 5)}'
    else:
        reading = (
            f'"kind":"quantity","value":{rng.uniform(stream.low, stream.high):.3f},"unit":"{stream.unit}"'
        )
    if stream.cumulative or stream.unit == "dBASPL":
        end = start + rng.uniform(30_000, min(1.2 * DAY_MS / stream.per_day, 1_800_000))
        source = _PHONE if rng.random() < 0.3 else _WATCH
    if stream.type.endswith("IdentifierHeartRate"):
        metadata = f',"metadata":{{"HKMetadataKeyHeartRateMotionContext":{rng.randint(0, 2)}}}'
    return (
        f'{{"uuid":"{new_uuid(rng)}","type":"{stream.type}",{reading},"start":{start:.3f},"end":{end:.3f},'
        f'"startContext":{_CONTEXT},"endContext":{_CONTEXT},{source}{metadata}}}'
    )


def at_density(density: float) -> list[Stream]:
    """With this many times the samples a day. A night has no room for more stages."""
    return [
        stream if stream.type == SLEEP else stream._replace(per_day=max(round(stream.per_day * density), 1))
        for stream in STREAMS
    ]


def counts(samples: int, streams: Sequence[Stream] = STREAMS) -> list[int]:
    """Of each stream."""
    per_day = sum(stream.per_day for stream in streams)
    shares = [samples * stream.per_day // per_day for stream in streams]
    return [shares[0] + samples - sum(shares), *shares[1:]]


def sample_batches(samples: int, seed: int, streams: Sequence[Stream] = STREAMS) -> list[bytes]:
    """One type a batch, oldest first, ending yesterday."""
    with ProcessPoolExecutor() as pool:
        made = pool.map(partial(_batches_of, seed), streams, counts(samples, streams))
        return [batch for _, batch in sorted(chain.from_iterable(made))]


def _batches_of(seed: int, stream: Stream, count: int) -> list[tuple[float, bytes]]:
    """Each with its first start."""
    rng, batches = random.Random(f"{seed} {stream.type}"), []
    for first in range(0, count, BATCH):
        starts = [start_of(rng, stream, count - index) for index in range(first, min(first + BATCH, count))]
        batches.append(
            (starts[0], body(rng, stream.type, sample=[sample_line(rng, stream, t) for t in starts]))
        )
    return batches


def start_of(rng: random.Random, stream: Stream, from_end: int) -> float:
    day, place = divmod(-from_end, stream.per_day)
    if stream.type == SLEEP:
        return TODAY_MS + day * DAY_MS + place * 1_200_000
    return TODAY_MS + (day + (place + rng.random()) / stream.per_day) * DAY_MS


def other_batches(day_count: int, seed: int) -> Iterator[bytes]:
    """To go with those: vitals, rings, daily steps, and every fourth day a run and one of each rarer kind."""
    rng, days = random.Random(-seed), range(-day_count, 0)
    yield from _vitals(rng, days)
    rings = [
        {"date": TODAY_MS + day * DAY_MS, "moveKcal": 500, "exerciseMin": 30, "standHours": 10} | _GOALS
        for day in days
    ]
    yield body(rng, "HKActivitySummaryTypeIdentifier", activitySummary=_wrapped("activitySummary", rings))
    series = {
        "type": f"{Q}StepCount",
        "func": "sum",
        "intervalValue": 1,
        "intervalUnit": "day",
        "deviceFilter": "all",
    }
    starts = (TODAY_MS + day * DAY_MS for day in days)
    steps = [series | {"bucketStart": start, "bucketEnd": start + DAY_MS, "value": 9000} for start in starts]
    yield body(rng, f"{Q}StepCount", aggregate=_wrapped("aggregate", steps))
    for day in days[::-4]:
        uuid, start = new_uuid(rng), TODAY_MS + day * DAY_MS + 17 * 3_600_000
        times = range(start, start + 1_800_000, 3_000)
        run = {
            "uuid": uuid,
            "type": "HKWorkoutTypeIdentifier",
            "kind": "workout",
            "start": start,
            "end": times[-1],
        }
        run["workout"] = {"activityType": "running", "duration": 1800, "totalDistanceMeters": 5000}
        route = [{"t": t, "lat": 52 + n / 1e5, "lon": 13 + rng.random() / 1e4} for n, t in enumerate(times)]
        pulse = [{"t": t, "value": rng.randint(120, 170)} for t in times]
        yield body(
            rng,
            "HKWorkoutTypeIdentifier",
            sample=[json.dumps(line) for line in (run, *_rarer_kinds(rng, start, with_ecg=day % 28 == 27))],
            route=_wrapped("route", [{"workoutUUID": uuid, "points": route}]),
            series=_wrapped("series", [{"workoutUUID": uuid, "type": f"{Q}HeartRate", "points": pulse}]),
        )


def _vitals(rng: random.Random, days: range) -> Iterator[bytes]:
    """Blood pressure twice a day, and for the last 90 days a glucose monitor that reads every 5 minutes."""
    for stream, measured in zip(VITALS, (days, days, days[-90:]), strict=True):
        starts = range(TODAY_MS + measured[0] * DAY_MS, TODAY_MS, DAY_MS // stream.per_day)
        yield body(rng, stream.type, sample=[sample_line(rng, stream, start) for start in starts])


def _rarer_kinds(rng: random.Random, start: int, with_ecg: bool) -> Iterator[dict[str, Any]]:
    kinds: list[tuple[str, str, str, Any]] = [
        (
            "HKDataTypeIdentifierStateOfMind",
            "stateOfMind",
            "stateOfMind",
            {"kind": "dailyMood", "valence": 0.5},
        ),
        ("HKMedicationDoseEventTypeIdentifierMedicationDoseEvent", "medicationDose", "medicationDose", {}),
        (
            "HKDataTypeIdentifierHeartbeatSeries",
            "heartbeatSeries",
            "heartbeats",
            [[n, False] for n in range(60)],
        ),
    ]
    if with_ecg:
        trace = {"samplingFrequencyHz": 512, "voltagesUV": [rng.randint(-99, 99) for _ in range(15_360)]}
        kinds.append(("HKDataTypeIdentifierElectrocardiogram", "ecg", "ecg", trace))
    for identifier, kind, key, detail in kinds:
        yield {"uuid": new_uuid(rng), "type": identifier, "kind": kind, "start": start, key: detail}


def _wrapped(key: str, payloads: list[dict[str, Any]]) -> list[str]:
    return [json.dumps({key: payload}) for payload in payloads]
