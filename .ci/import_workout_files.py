"""Imports real FIT, TCX and GPX files, and compares what is stored with the values stated beside them."""

import os
import re
import sys
from math import isclose
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ.pop("TEST_DATABASE_URL", None)
django.setup()

from accounts.models import Person
from ingest import catalog
from ingest.files.errors import BadExport
from ingest.models import RoutePoint, SeriesPoint, Workout
from ingest.models.fields import unpack
from pulshealth.server.upgrade import migrate
from tests.support.exports import import_path

PLANNED = ("gpx/route_only.gpx", "gpx/mostly_without_times.gpx")
# Its positions are those of a game, and its heart rates are all 0.
VIRTUAL = "fit/ride_virtual.fit"
# Their heart rates come from a strap, in whole or in part.
WITH_A_STRAP = ("fit/pool_swim.fit", "fit/multisport.fit")
# The exports' numbers of workouts, and their metres in all.
EXPORTS = {
    "strava/activities.csv": (7, None),
    "made-up/strava_export.zip": (4, 5800),
    "made-up/garmin_export.zip": (1, 1800),
}


def imported(path):
    person = Person.objects.create()
    import_path(person, path)
    return person, list(Workout.objects.filter(person=person).order_by("start_us"))


def check_totals(workouts, stated):
    sessions = re.findall(r"\*\*(\w+)\*\*.*?elapsed (\S+) s, timer (\S+) s, (\S+) m, kcal (\d+)", stated)
    assert len(workouts) == max(len(sessions), 1)
    for workout, (sport, *figures) in zip(workouts, sessions, strict=False):
        elapsed, timer, metres, energy = map(float, figures)
        assert (workout.activity_type, workout.distance_m, workout.energy_kcal) == (sport, metres, energy)
        assert isclose(workout.duration_s, timer, abs_tol=1), workout.duration_s
        assert isclose((workout.sample.end_us - workout.start_us) / 1e6, elapsed, abs_tol=2)
    workout = workouts[0]
    if sums := re.search(r"lap sums (\S+) s, (\S+) m, (\d+) kcal", stated):
        stored = workout.duration_s, workout.distance_m, workout.energy_kcal
        assert [round(figure, 1) for figure in stored] == list(map(float, sums.groups()))
    if metres := re.search(r"(\d+) m by haversine", stated):
        assert isclose(workout.distance_m, int(metres[1]), rel_tol=0.005)
    elif not sessions and not sums:
        assert workout.distance_m == float(re.search(r"last distance (\S+) m", stated)[1])


def check_streams(name, person, workouts, stated):
    positions = re.search(r"(\d+) positions", stated) or re.search(r"by haversine, (\d+) points", stated)
    expected = int(positions[1]) if positions and name != VIRTUAL else 0
    # Of several points in one second, the first is kept.
    stored = RoutePoint.objects.filter(route__person=person).count()
    assert 0.99 * expected - 3 <= stored <= expected, stored

    points = SeriesPoint.objects.filter(series__person=person, series__type__identifier=catalog.HEART_RATE)
    rates = list(points.values_list("value", flat=True))
    if name in WITH_A_STRAP:
        swim = points.filter(series__workout_uuid=workouts[0].sample.uuid).values_list("value", flat=True)
        # About one a second. The watch's own mean is up to 5 higher than that over the whole time.
        assert len(swim) > 0.9 * workouts[0].duration_s
        assert isclose(sum(swim) / len(swim), int(re.search(r"avgHR (\d+)", stated)[1]), abs_tol=6)
    elif name != VIRTUAL and (heart := re.search(r"HR n=\d+ mean=(\S+) max=(\d+)", stated)):
        assert isclose(sum(rates) / len(rates), float(heart[1]), abs_tol=0.2) and max(rates) == int(heart[2])
    else:
        assert not rates

    events = [event["type"] for workout in workouts for event in unpack(workout.extras).get("events", [])]
    if len(workouts) == 1 and (laps := re.search(r"(\d+) laps", stated)) and int(laps[1]) > 1:
        assert events.count("lap") == int(laps[1]), events.count("lap")
    # A workout may also end while it is paused.
    if resumes := re.search(r"resumes (\d+)", stated):
        assert events.count("pause") - int(resumes[1]) in (0, 1), events.count("pause")


folder = Path(sys.argv[1])
listed = re.findall(r"^\|`((?:fit|tcx|gpx)/[^`]+)`\|.*\|(.+)\|$", (folder / "README.md").read_text(), re.M)
assert len(listed) == sum(len(list(folder.glob(f"{kind}/*"))) for kind in ("fit", "tcx", "gpx")) > 0
migrate()
for name, stated in listed:
    try:
        person, workouts = imported(folder / name)
        assert name not in PLANNED
        check_totals(workouts, stated)
        check_streams(name, person, workouts, stated)
    except BadExport as error:
        assert name in PLANNED and "planned route" in str(error), (name, error)
    except AssertionError as error:
        raise AssertionError(f"{name} differs from its stated values") from error
for name, (count, metres) in EXPORTS.items():
    _, workouts = imported(folder / name)
    assert len(workouts) == count, (name, len(workouts))
    assert metres is None or isclose(sum(workout.distance_m or 0 for workout in workouts), metres), name
print(f"{len(listed)} public workout files and {len(EXPORTS)} exports imported, with their stated values")
