"""Made-up bodies of other apps, and a client that posts them."""

import json

from django.test import Client

from tests.support import factories as f

AUTO_EXPORT, HEALTH_CONNECT = "/v1/senders/health-auto-export", "/v1/senders/health-connect"
READINGS = "/v1/readings"
RANGE = {"start": f.T0 - 3 * f.DAY, "end": f.T0 + 3 * f.DAY}


def post(phone, route, body, content_type="application/json", **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {phone.secret}", **headers}
    return Client().generic("POST", route, content, content_type, headers=headers)


def deliver(phone, route, body, **headers):
    """The parts of the answer that are not zero or empty. Its reasons only if a record was skipped."""
    response = post(phone, route, body, **headers)
    assert response.status_code == 200, response.content
    answer = response.json()
    return {
        name: value for name, value in answer.items() if value and (name != "reasons" or answer["skipped"])
    }


def export(phone, *metrics, grouping=None, **arrays):
    headers = {"automation-aggregation": grouping} if grouping else {}
    return deliver(phone, AUTO_EXPORT, {"data": {"metrics": metrics, **arrays}}, **headers)


def connect(phone, **arrays):
    return deliver(phone, HEALTH_CONNECT, {"app_version": "1.9", **arrays})


def at(clock, day=10, offset="+0000"):
    """As Health Auto Export writes a time in June 2024."""
    return f"2024-06-{day:02} {clock}{':00' if len(clock) == 5 else ''} {offset}"


def iso(clock, day=10):
    return f"2024-06-{day:02}T{clock}:00Z"


def metric(name, units, values, **fields):
    """`values` by clock time, or by a whole date."""
    points = [
        {"date": when if "-" in when else at(when), "qty": qty, **fields} for when, qty in values.items()
    ]
    return {"name": name, "units": units, "data": points}


def steps(values, **fields):
    return metric("step_count", "count", values, **fields)


def weight(values, **fields):
    return metric("weight_body_mass", "kg", values, **fields)


def night(**point):
    return {"name": "sleep_analysis", "units": "hr", "data": [point]}


def total(count, start, end):
    return {"count": count, "start_time": start, "end_time": end}


def values(reader, type):
    return [sample["value"] for sample in reader.json("/v1/samples", type=type, **RANGE)["samples"]]


TOTALS = {
    "date": at("00:00"),
    "sleepStart": at("23:00", 9),
    "sleepEnd": at("06:30"),
    "totalSleep": 7,
    "core": 4,
    "deep": 1.25,
    "rem": 1.75,
    "awake": 0.5,
    "asleep": 0,
    "inBed": 0,
}
RUN = {
    "id": "7F2C0000-0000-4000-8000-000000000001",
    "name": "Outdoor Run",
    "start": at("08:00"),
    "end": at("08:30"),
    "duration": 1700,
    "distance": {"qty": 3, "units": "mi"},
    "activeEnergy": [
        {"date": at("08:00"), "qty": 418.4, "units": "kJ"},
        {"date": at("08:01"), "units": "kJ"},
    ],
    "heartRateData": [
        {"date": at(clock), "Min": 1, "Avg": pulse, "Max": 999, "units": "bpm"}
        for clock, pulse in (("08:01", 120), ("08:02", 150), ("08:31", 90))
    ],
    "route": [
        {"latitude": 48.5, "longitude": 2.25, "altitude": 30, "timestamp": at("08:01"), "speed": 3},
        {"latitude": 0, "longitude": 0, "timestamp": at("08:02")},
    ],
}
EVERYTHING = {
    AUTO_EXPORT: {
        "data": {
            "metrics": [
                steps({"09:00": 100, "10:00": 250.5}, source="Watch|iPhone"),
                weight({"07:01": 70}),
                {
                    "name": "heart_rate",
                    "units": "bpm",
                    "data": [{"date": at("09:00"), "Min": 50, "Avg": 70, "Max": 150}],
                },
                {
                    "name": "blood_pressure",
                    "units": "mmHg",
                    "data": [{"date": at("07:05"), "systolic": 120, "diastolic": 80}],
                },
                metric("apple_stand_hour", "count", {"00:00": 11}),
                metric("mindful_minutes", "min", {"12:00:05": 10}),
                night(**TOTALS),
            ],
            "workouts": [RUN],
            "ecg": [
                {
                    "start": at("09:00"),
                    "end": at("09:00:30"),
                    "classification": "Inconclusive High Heart Rate",
                    "samplingFrequency": 512,
                    "source": {"name": "ECG"},
                    "voltageMeasurements": [
                        {"date": 1718010000.1, "voltage": v, "units": "mcV"} for v in (1.5, -2)
                    ],
                }
            ],
            "stateOfMind": [
                {
                    "id": "a",
                    "start": iso("12:00"),
                    "kind": "daily_mood",
                    "valence": -0.9,
                    "valenceClassification": "very_unpleasant",
                    "labels": ["sad"],
                    "associations": ["self_care"],
                }
            ],
            "medications": [
                {
                    "displayText": "Made-up pill ",
                    "start": at("09:05"),
                    "scheduledDate": at("09:00"),
                    "status": "Skipped",
                    "dosage": 1,
                }
            ],
            "heartRateNotifications": [
                {
                    "heartNotification": "irregular_rhythm_notification",
                    "start": iso("03:00"),
                    "end": iso("03:10"),
                },
                {"threshold": 40, "start": at("04:00"), "end": at("04:10"), "heartRate": []},
            ],
            "symptoms": [{"name": "Headache", "severity": "Mild", "start": at("15:00"), "end": at("16:00")}],
        }
    },
    HEALTH_CONNECT: {
        "app_version": "1.9",
        "steps": [total(9000, iso("00:00", 9), iso("00:00")), total(300, iso("00:00"), iso("11:00"))],
        "heart_rate": [
            {"time": iso("12:00"), "avg": 80, "min": 60, "max": 170},
            {"time": iso("13:00"), "bpm": 61},
        ],
        "weight": [{"time": iso("07:00", 9), "kilograms": 71, "metadata": {"data_origin": "made.up.scale"}}],
        "menstruation_flow": [{"time": iso("07:00"), "flow": 3}],
        "exercise": [
            {"type": "8", "start_time": iso("17:00"), "end_time": iso("18:00"), "distance_meters": 20000}
        ],
        "sleep": [
            {
                "session_end_time": iso("06:00", 9),
                "duration_seconds": 21600,
                "stages": [{"stage": "5", "start_time": iso("01:00", 9), "end_time": iso("02:00", 9)}],
            }
        ],
    },
    READINGS: [
        {"type": "weight", "value": 150, "unit": "lb", "time": iso("20:00"), "source": "Scale", "id": 7},
        {"type": "blood pressure", "systolic": 130, "diastolic": 85, "time": iso("20:00")},
        {"type": "headache", "value": "severe", "time": iso("20:00"), "end": iso("21:00")},
    ],
}
