"""Made-up people and logins, and protocol lines as plain dicts."""

from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

import factory
from django.contrib.auth.models import User

from accounts.models import Person

Q = "HKQuantityTypeIdentifier"
STEPS, PULSE, WEIGHT = f"{Q}StepCount", f"{Q}HeartRate", f"{Q}BodyMass"
SLEEP = "HKCategoryTypeIdentifierSleepAnalysis"
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
WATCH = {"sourceName": "Wrist", "sourceBundleID": "com.apple.health.w", "device": "Apple Watch"}
PHONE = {"sourceName": "Pocket", "sourceBundleID": "com.apple.health.p", "device": "iPhone"}


def ms(text, zone="UTC"):
    return int(datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).timestamp() * 1000)


def new_uuid():
    return str(uuid4()).upper()


T0 = ms("2024-06-10 00:00")


class PersonFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Person

    label = factory.Sequence(lambda n: f"Made-up {n}")


class LoginFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence(lambda n: f"login{n}")
    password = factory.django.Password("made-up pass phrase")
    is_staff = True


class Header(factory.DictFactory):
    schemaVersion = 1
    batchID = factory.LazyFunction(new_uuid)
    deviceID = "test-phone"
    type = STEPS
    reason = "incremental"
    exportedAt = T0 + 0.5


class Sample(factory.DictFactory):
    uuid = factory.LazyFunction(new_uuid)
    type = STEPS
    kind = "quantity"
    start = T0 + 10 * HOUR


def quantity(value, start=T0 + 10 * HOUR, length=0, type=STEPS, **fields):
    return Sample(**{"type": type, "value": value, "start": start, "end": start + length, **fields})


def category(name, value=0, start=T0 + 10 * HOUR, length=0, **fields):
    own = {"type": f"HKCategoryTypeIdentifier{name}", "kind": "category", "category": value}
    return Sample(**own, start=start, end=start + length, **fields)


def pressure(systolic, diastolic, start=T0 + 10 * HOUR, **fields):
    halves = {"Systolic": systolic, "Diastolic": diastolic}
    return [quantity(v, start, type=f"{Q}BloodPressure{half}", **fields) for half, v in halves.items() if v]


def dose(status, start=T0 + 9 * HOUR, medication="Made-up pill"):
    return special("medicationDose", start, medicationDose={"medication": medication, "status": status})


def sleep(stage, start, end, source=WATCH):
    return Sample(type=SLEEP, kind="category", category=stage, start=start, end=end, **source)


def workout(start=T0 + 8 * HOUR, uuid=None, **detail):
    return Sample(
        uuid=uuid or new_uuid(),
        type="HKWorkoutTypeIdentifier",
        kind="workout",
        start=start,
        end=start + 30 * MINUTE,
        workout={"activityType": "running", "duration": 1800, **detail},
    )


def special(kind, start=T0 + 9 * HOUR, **fields):
    type, key, payload = {
        "ecg": (
            "HKDataTypeIdentifierElectrocardiogram",
            "ecg",
            {"classification": "sinusRhythm", "samplingFrequencyHz": 512, "voltagesUV": [1.5, -2.25, 3]},
        ),
        "heartbeatSeries": (
            "HKDataTypeIdentifierHeartbeatSeries",
            "heartbeats",
            [[0.5, False], [1.25, True]],
        ),
        "stateOfMind": (
            "HKDataTypeIdentifierStateOfMind",
            "stateOfMind",
            {"kind": "dailyMood", "valence": -0.5, "labels": ["calm", "sad"], "associations": ["work"]},
        ),
        "medicationDose": (
            "HKMedicationDoseEventTypeIdentifierMedicationDoseEvent",
            "medicationDose",
            {"medication": "Made-up pill", "status": "taken", "scheduledAt": T0 + 0.5, "doseQuantity": 2},
        ),
    }[kind]
    return Sample(**{"type": type, "kind": kind, "start": start, key: payload, **fields})


def deletion(sample):
    return {"deleted": {"uuid": sample["uuid"], "type": sample["type"]}}


def route(of, *times):
    points = [{"t": t, "lat": 48 + n / 1000, "lon": 2 + n * n / 1e5} for n, t in enumerate(times)]
    return {"route": {"workoutUUID": of["uuid"], "points": points}}


def series(of, *pairs, type=PULSE, **fields):
    points = [{"t": t, "value": value} for t, value in pairs]
    return {"series": {"workoutUUID": of["uuid"], "type": type, "points": points, **fields}}


def bucket(value, start=T0, length=DAY, type=STEPS, **fields):
    series = {"func": "sum", "intervalValue": 1, "intervalUnit": "day", "deviceFilter": "all"}
    span = {"bucketStart": start, "bucketEnd": start + length}
    return {"aggregate": {"type": type, "value": value, **series, **span, **fields}}


def rings(day="2024-06-10", **fields):
    return {"activitySummary": {"date": ms(day), "localDate": day, **fields}}


def context(zone, hours):
    return {
        "timeZoneID": zone,
        "utcOffsetSeconds": int(hours * 3600),
        "source": "device",
        "confidence": "exact",
    }


def one_of_everything(source="Wrist", start=T0):
    run = workout(
        start + 8 * HOUR, events=[{"type": "lap", "start": start + 8 * HOUR, "end": start + 9 * HOUR}]
    )
    gone, paris = quantity(1, start + HOUR), context("Europe/Paris", 2)
    named = {"sourceName": source, "device": source, "metadata": {source: source}, "startContext": paris}
    return [
        quantity(120, start + HOUR, MINUTE, **named),
        quantity(61, start + HOUR, type=PULSE, **named),
        sleep(3, start + 1, start + 6 * HOUR),
        run | named,
        gone,
        *(
            special(kind, start + HOUR)
            for kind in ("ecg", "heartbeatSeries", "stateOfMind", "medicationDose")
        ),
        deletion(gone),
        route(run, start + 8 * HOUR, start + 8 * HOUR + 1000.5),
        series(run, (start + 8 * HOUR, 100), (start + 8 * HOUR + 1000, 110)),
        bucket(5000, start - DAY),
        rings(moveKcal=400, moveGoalKcal=500, moveMode=0),
        {"profile": {"name": source, "dateOfBirth": ms("1990-01-15"), "biologicalSex": "other"}},
    ]


def a_worrying_day(start=T0):
    """With two falls, three skipped doses, and readings far out of range."""
    return [
        *pressure(122, 79, start + 7 * HOUR),
        *pressure(192, 118, start + 9 * HOUR),
        *pressure(150, 95, start + 11 * HOUR),
        *(quantity(v, start + n * HOUR, type=f"{Q}BloodGlucose") for n, v in ((6, 48), (12, 245), (13, 100))),
        quantity(0.96, start + HOUR, type=f"{Q}OxygenSaturation"),
        quantity(38.5, start + HOUR, type=f"{Q}BodyTemperature"),
        *(quantity(1, start + n * HOUR, type=f"{Q}NumberOfTimesFallen") for n in (8, 14)),
        category("IrregularHeartRhythmEvent", 0, start + 3 * HOUR),
        special("ecg", start + 4 * HOUR, ecg={"classification": "atrialFibrillation"}),
        *(
            dose(status, start + n * HOUR)
            for n, status in enumerate(["skipped"] * 3 + ["taken", "snoozed"], 1)
        ),
    ]
