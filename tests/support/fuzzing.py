"""Valid input of each kind, and ways to damage it."""

import json

from hypothesis import strategies as st

from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import ndjson
from tests.support.clinical import lab
from tests.support.exports import ENGLISH_ECG

LINES = f.one_of_everything()
_LAB = json.dumps(lab(referenceRange=[{"low": {"value": 3.5}, "text": "3.5-5"}]))
_CARE_RECORD = {
    "notes": [[f.new_uuid(), "2024-06-01", "2024-06-03", "Made-up note", "admin"]],
    "medicines": [["a" * 32, "Made-up pill", ""]],
    "resources": [["Made-up clinic", None, "A" * 22 + "==", len(_LAB), 0, _LAB]],
}
BATCH = ndjson(*LINES, careRecord=_CARE_RECORD)
EDGES = [
    0,
    -1,
    1e308,
    -1e308,
    2**63,
    1e-9,
    253_402_300_799_999,
    -62_135_596_800_000,
    "",
    "\0",
    None,
    [],
    {},
    True,
]
VALUES = st.sampled_from(EDGES) | st.floats(allow_nan=False) | st.text(max_size=5)
FILES = {
    "export.xml": x.xml(
        x.me(),
        x.record(5, length=f.MINUTE, inside=x.tag("MetadataEntry", key="a", value="1")),
        x.tag("Correlation", x.record(150, type=f.WEIGHT, unit="lb")),
        x.workout(
            x.route() + x.tag("WorkoutEvent", date=x.stamp(f.T0)), totalDistance=2, totalDistanceUnit="km"
        ),
        x.ring_day(400),
        x.tag("ClinicalRecord", sourceName="Made-up clinic", resourceFilePath="/clinical-records/lab.json"),
    ),
    "workout-routes/run.gpx": x.gpx(1, 2),
    "electrocardiograms/ecg.csv": ENGLISH_ECG,
    "clinical-records/lab.json": _LAB,
}
_BY_ID = {"metadata": {"id": "x", "data_origin": "made.up.app"}}
_HOUR = {"bucket_start": b.iso("06:00"), "bucket_end": b.iso("07:00"), "sample_count": 3}
BODIES = b.EVERYTHING | {
    b.HEALTH_CONNECT: b.EVERYTHING[b.HEALTH_CONNECT]
    | {
        "timezone": "Europe/Paris",
        "distance": [_HOUR | {"total": 900}],
        "oxygen_saturation": [_HOUR | {"avg": 97, "min": 95, "max": 99}],
        "nutrition": [{"start_time": b.iso("12:00"), "end_time": b.iso("12:30"), "sodium_mg": 5, **_BY_ID}],
        "daily_totals": [{"date": "2024-06-08", "steps": 3100}],
        "deleted": [{"type": "NutritionRecord", "id": "x"}],
    }
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damaged(data, content):
    pieces = st.sampled_from([b"", b"9", b"e308", b"-", b'"', b"<", b"\n", b"\xff", b"0000"]) | st.binary(
        max_size=3
    )
    chance = data.draw(st.randoms(use_true_random=True))
    for _ in range(data.draw(st.integers(1, 3))):
        at = chance.randrange(len(content))
        content = content[:at] + data.draw(pieces) + content[at + chance.randrange(3) :]
    return content
