"""Made-up Apple Health exports."""

import zipfile
from datetime import UTC, datetime
from itertools import count

from ingest.files.kinds import open_file
from ingest.importing.runner import import_export
from ingest.models import Import
from tests.support.factories import HOUR, MINUTE, STEPS, T0

RUN_START = T0 + 8 * HOUR
WATCH = "&lt;&lt;HKDevice: 0x1&gt;, name:Apple Watch, manufacturer:Apple Inc.&gt;"
_numbers = count()


def stamp(milliseconds):
    return f"{datetime.fromtimestamp(milliseconds // 1000, UTC):%Y-%m-%d %H:%M:%S} +0000"


def tag(name, inside="", **attributes):
    listed = "".join(f' {key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<{name}{listed}>{inside}</{name}>\n" if inside else f"<{name}{listed}/>\n"


def record(value, start=T0 + 10 * HOUR, length=0, type=STEPS, unit="count", inside="", **attributes):
    own = {"sourceName": "Wrist", "startDate": stamp(start), "endDate": stamp(start + length)}
    return tag("Record", inside, type=type, unit=unit, value=value, **own | attributes)


def workout(inside="", **attributes):
    own = {
        "workoutActivityType": "HKWorkoutActivityTypeRunning",
        "sourceName": "Wrist",
        "startDate": stamp(RUN_START),
        "endDate": stamp(RUN_START + 30 * MINUTE),
    }
    return tag("Workout", inside, **own | attributes)


def route(name="run.gpx"):
    return tag("WorkoutRoute", tag("FileReference", path=f"/workout-routes/{name}"))


def gpx(*seconds):
    points = "".join(
        f'<trkpt lat="1.5" lon="{n}"><ele>3</ele><time>2024-06-10T08:00:{second:02}Z</time>'
        "<extensions><speed>2.5</speed><hAcc>4</hAcc></extensions></trkpt>"
        for n, second in enumerate(seconds)
    )
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'


def ring_day(move, day="2024-06-10", **attributes):
    return tag("ActivitySummary", dateComponents=day, activeEnergyBurned=move, **attributes)


def me(birth="1990-01-15", sex="HKBiologicalSexFemale"):
    prefix = "HKCharacteristicTypeIdentifier"
    return tag("Me", **{f"{prefix}DateOfBirth": birth, f"{prefix}BiologicalSex": sex})


def xml(*elements, prologue='<?xml version="1.0" encoding="UTF-8"?>\n'):
    return f'{prologue}<HealthData locale="en_GB">\n{"".join(elements)}</HealthData>\n'


def export_zip(folder, main, name="export.xml", files=None):
    path = folder / f"export-{next(_numbers)}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in {**(files or {}), name: main}.items():
            archive.writestr(f"apple_health_export/{member}", content)
    return path


def import_path(person, path):
    person.refresh_from_db()
    run = Import.objects.create(person=person, file_name=path.name)
    with open_file(path) as export:
        import_export(run, export)
    run.refresh_from_db()
    return run


def outcome(run):
    """By name: added, already present, skipped."""
    return {line["name"]: (line["added"], line["present"], line["skipped"]) for line in run.report}


ENGLISH_ECG = """Name,Made Up\nDate of Birth,"Jan 15, 1990"\nRecorded Date,2024-06-10 11:00:00 +0200
Classification,Sinus Rhythm\nSymptoms,\nSoftware Version,1.90\nDevice,"Watch6,2"\nSample Rate,512.844 hertz\n
,\nLead,Lead I\nUnit,µV\n\n-1.5\n20.25\n3\n"""
