"""Made-up FIT, TCX and GPX files, and the exports of Strava and Garmin."""

import gzip
import io
import json
import struct
import zipfile
from datetime import UTC, datetime

# 2024-06-10 08:00 UTC, when `factories.workout` starts.
START = 1_718_006_400
RUNNING, CYCLING, TRANSITION, SWIMMING = 1, 2, 3, 5
_BASE_TYPES = {"e": 0x00, "B": 0x02, "H": 0x84, "i": 0x85, "I": 0x86}


def message(number, *fields):
    """A FIT message after its definition. Each field is its number, its type's letter and its value."""
    definition, data = struct.pack("<BBBHB", 0x40, 0, 0, number, len(fields)), b"\0"
    for field, letter, value in fields:
        packed = value if isinstance(value, bytes) else struct.pack("<" + letter.replace("e", "B"), value)
        definition += bytes([field, len(packed), _BASE_TYPES.get(letter, 0x0D)])
        data += packed
    return definition + data


def fit_time(seconds):
    return seconds - 631_065_600


def fit(*messages, kind=4):
    body = message(0, (0, "e", kind), (1, "H", 1)) + b"".join(messages)
    return struct.pack("<BBHI4s", 12, 16, 2100, len(body), b".FIT") + body + b"\0\0"


def records(seconds, start=START, heart_rate=140):
    """Northwards from 45° N 9° E at 3 m/s, with 200 W and a cadence of 80. They share one definition."""
    written = []
    for second in seconds:
        place = (0, "i", 2**29 + second * 322), (1, "i", round(9 * 2**31 / 180))
        values = (3, "B", heart_rate), (4, "B", 80), (5, "I", second * 300), (7, "H", 200)
        record = message(20, (253, "I", fit_time(start + second)), *place, *values)
        written.append(record[6 + 3 * 7 :] if written else record)
    return b"".join(written)


def timer(second, is_running):
    return message(21, (253, "I", fit_time(START + second)), (0, "e", 0), (1, "e", 0 if is_running else 4))


def lap(second, length):
    return message(19, (2, "I", fit_time(START + second)), (7, "I", length * 1000))


def session(elapsed, active, metres, sport=RUNNING, start=START):
    times = (2, "I", fit_time(start)), (7, "I", elapsed * 1000), (8, "I", active * 1000)
    return message(18, *times, (5, "e", sport), (9, "I", metres * 100), (11, "H", 300))


def run():
    """Half an hour with a pause from minute 10 to minute 12, two laps, and 170 points."""
    before, after = records(range(0, 601, 10)), records(range(720, 1801, 10), heart_rate=150)
    laps = lap(0, 900), lap(900, 900)
    return fit(before, timer(600, False), timer(720, True), after, *laps, session(1800, 1680, 5040))


def iso(second):
    return datetime.fromtimestamp(START + second, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def gpx(*segments, sport="running"):
    """Each segment is a list of seconds. A point lies 0.001° further north for each minute."""
    text = f'<?xml version="1.0"?><gpx creator="Made-up" xmlns:x="urn:x"><trk><type>{sport}</type>'
    for seconds in segments:
        text += "<trkseg>"
        for second in seconds:
            text += f'<trkpt lat="{45 + second / 60_000}" lon="9"><time>{iso(second)}</time>'
            text += "<extensions><x:hr>130</x:hr></extensions></trkpt>"
        text += "</trkseg>"
    return f"{text}</trk></gpx>".encode()


PLANNED_GPX = b'<gpx><rte><rtept lat="45" lon="9"/><rtept lat="45.1" lon="9"/></rte></gpx>'


def tcx():
    """A ride of 300 s whose timer ran for 200, with Strava's leading spaces."""
    points = ""
    for second in [*range(0, 101, 5), *range(200, 301, 5)]:
        points += f"<Trackpoint><Time>{iso(second)}</Time><HeartRateBpm><Value>120</Value></HeartRateBpm>"
        points += "<Extensions><x:TPX><x:Watts>170</x:Watts></x:TPX></Extensions></Trackpoint>"
    return f"""          <?xml version="1.0"?><TrainingCenterDatabase xmlns:x="urn:x"><Activities>
        <Activity Sport="Biking"><Lap StartTime="{iso(0)}"><TotalTimeSeconds>200</TotalTimeSeconds>
        <DistanceMeters>1500</DistanceMeters><Calories>40</Calories><Track>{points}</Track></Lap></Activity>
        </Activities></TrainingCenterDatabase>""".encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


STRAVA_LIST = b"""\
Activity ID,Activity Date,Activity Name,Activity Type,Activity Description,Elapsed Time,Distance,Filename,\
Elapsed Time,Moving Time,Distance
1,"Jun 10, 2024, 8:00:00 AM",Morning run,Run,"Two
lines",1800,5.04,activities/7.fit.gz,1800.0,1680.0,5040.0
2,"Jun 11, 2024, 6:00:00 PM",Typed in,Weight Training,,3600,0,,3600.0,3600.0,0.0
3,"Jun 12, 2024, 6:00:00 PM",File lost,Ride,,600,3.00,activities/9.gpx,600.0,500.0,3000.0
4,06/07/2024,Unclear date,Ride,,600,3.00,,600.0,500.0,3000.0
"""


def strava_export():
    files = {"activities/7.fit.gz": gzip.compress(run()), "routes/1.gpx": gpx([9000, 9600])}
    return zipped({"activities.csv": STRAVA_LIST, **files})


def garmin_files(steps=8000):
    day = {"calendarDate": "2024-06-10", "totalSteps": steps, "bmrKilocalories": steps / 5}
    day |= {"restingHeartRate": 56, "currentDayRestingHeartRate": 54, "allDayStress": {"totalSteps": 1}}
    times = {
        "sleepStartTimestampGMT": "2024-06-09T21:00:00.0",
        "sleepEndTimestampGMT": "2024-06-10T05:00:00.0",
    }
    stages = {"deepSleepSeconds": 5400, "lightSleepSeconds": 14400, "remSleepSeconds": 7200}
    summary = {"name": "Morning run", "activityType": "trail_running", "beginTimestamp": START * 1000}
    typed = {"activityType": "lap_swimming", "beginTimestamp": (START + 86_400) * 1000, "duration": 600_000}
    typed |= {"distance": 50_000, "calories": 419}
    return {
        "DI_CONNECT/a/UDSFile_1.json": json.dumps(
            [day, {"calendarDate": "2024-06-11", "bmrKilocalories": 1}]
        ),
        "DI_CONNECT/b/1_sleepData.json": json.dumps([times, times | stages | {"awakeSleepSeconds": 1800}]),
        "DI_CONNECT/c/UploadedFiles_0-_Part1.zip": zipped({"1.fit": run(), "2.fit": fit(kind=32)}),
        "DI_CONNECT/d/a_0_summarizedActivities.json": json.dumps(
            [{"summarizedActivitiesExport": [summary, typed]}]
        ),
        "customer_data/customer.json": "{}",
    }


# For the fuzzers: by name, a valid file. `importable` makes a file to import of a damaged one.
SEEDS = {"run.fit": run(), "ride.tcx": tcx(), "run.gpx": gpx([0, 60], [120, 180]), "strava.csv": STRAVA_LIST}
SEEDS |= {
    name: file.encode() for name, file in garmin_files().items() if name.endswith(".json") and file != "{}"
}
SEEDS["nested.zip"] = zipped({"inner.zip": zipped({"run.gpx.gz": gzip.compress(gpx([0, 60]))})})


def importable(name, content):
    return zipped({name: content}) if name.endswith(".json") else content
