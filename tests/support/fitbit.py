"""Builds made-up Fitbit Takeouts."""

import json
import zipfile

FOLDER = "Takeout/Fitbit/Global Export Data/"
PROFILE = "Takeout/Fitbit/Your Profile/Profile.csv"


def profile(zone="America/New_York", kilograms=80.0):
    return f"id,timezone,weight,weight_unit\nABC,{zone},{kilograms},METRIC\n"


def steps(time, count):
    return {"dateTime": time, "value": str(count)}


def beat(time, bpm):
    return {"dateTime": time, "value": {"bpm": bpm, "confidence": 2}}


def weight(value, date="06/10/24", time="07:00:00", **more):
    return {"logId": 1, "weight": value, "date": date, "time": time, **more}


def level(time, name, minutes):
    return {"dateTime": f"2024-06-{time}:00.000", "level": name, "seconds": minutes * 60}


NIGHT = {
    "logId": 7,
    "startTime": "2024-06-09T23:00:00.000",
    "duration": 8 * 3_600_000,
    "levels": {
        "data": [
            level("09T23:00", "wake", 30),
            level("09T23:30", "light", 360),
            level("10T05:30", "deep", 90),
        ],
        "shortData": [level("10T01:00", "wake", 2)],
    },
}
EVERYTHING = {
    "steps-2024-06-01.json": [
        steps("06/10/24 13:00:00", 100),
        steps("06/10/24 13:01:00", 0),
        steps("06/11/24 01:00:00", 50),
    ],
    "heart_rate-2024-06-10.json": [
        beat("06/10/24 12:00:00", 60),
        beat("06/10/24 12:00:05", 64),
        beat("06/10/24 12:01:55", 70),
    ],
    "resting_heart_rate-2024-06-01.json": [
        {"dateTime": "06/09/24 00:00:00", "value": {"date": None, "value": 0.0}},
        {"dateTime": "06/10/24 00:00:00", "value": {"date": "06/10/24", "value": 55.5}},
    ],
    "weight-2024-06-01.json": [weight(176.4, fat=20), weight(178.6, "06/11/24", "23:59:59")],
    "sleep-2024-05-11.json": [NIGHT],
    "sleep-2024-06-10.json": [NIGHT],
    PROFILE: profile(),
}


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def write(path, files):
    """A name without a folder is in that of the JSON files."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name if "/" in name else FOLDER + name, as_bytes(content))
    return path
