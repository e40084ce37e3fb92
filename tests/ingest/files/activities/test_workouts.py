"""FIT, TCX and GPX files, and the exports of Strava and Garmin."""

import gzip
import io
import zipfile
from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import catalog
from ingest.files.errors import BadExport
from ingest.files.kinds import open_file
from ingest.importing.undo import undo
from ingest.models import Import, Route, RoutePoint, Sample, Series, SeriesPoint, Workout
from ingest.models.fields import unpack
from productapi.queries import sessions
from productapi.queries.ranges import Span
from tests.support import factories, fuzzing
from tests.support import workout_files as files
from tests.support.exports import import_path, outcome
from tests.support.state import assert_equals_rebuild, days
from tests.support.takeouts import import_takeout, takeout_of
from tests.support.workout_files import START

BASAL = f"{catalog.QUANTITY}BasalEnergyBurned"


def totals(person):
    """The sport, seconds and metres of each workout that counts."""
    person.refresh_from_db()
    counted = sessions.within(person, Span(0, 2**62))
    return [(session.activity_type, session.duration_s, session.distance_m) for session in counted]


def events():
    listed = unpack(Workout.objects.get().extras).get("events", [])
    return [(event["type"], event["start"] / 1000 - START) for event in listed]


def values(identifier):
    points = SeriesPoint.objects.filter(series__type__identifier=identifier).order_by("time_us")
    return list(points.values_list("value", flat=True))


def reasons(run):
    return {reason: count for line in run.report for reason, count in line["reasons"]}


def undone(run):
    Import.objects.filter(pk=run.pk).update(state=Import.State.UNDOING)
    undo(run)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda file: files.zipped({"no suffix": file})])
def test_a_fit_file_gives_a_workout_with_its_streams_laps_and_pauses(upload, person, pack):
    upload(pack(files.run()))
    assert totals(person) == [("running", 1680, 5040)]
    assert events() == [("lap", 0), ("pause", 600), ("resume", 720), ("lap", 900)]
    assert values(catalog.HEART_RATE) == [140] * 61 + [150] * 109
    assert values("StepCadence") == [160] * 170
    assert values(f"{catalog.QUANTITY}RunningPower") == [200] * 170
    first = RoutePoint.objects.earliest("time_us")
    assert (first.time_us, first.latitude, first.longitude) == (START * 10**6, 45, pytest.approx(9))


def test_each_leg_of_a_multisport_is_a_workout(upload, person):
    legs = (
        files.session(600, 600, 1800, files.CYCLING),
        files.session(60, 60, 180, files.TRANSITION, START + 600),
        files.session(300, 300, 900, files.RUNNING, START + 660),
    )
    upload(files.fit(files.records(range(0, 961, 30)), *legs))
    assert totals(person) == [("cycling", 600, 1800), ("transition", 60, 180), ("running", 300, 900)]
    routes = Route.objects.order_by("first_us")
    assert [RoutePoint.objects.filter(route=route).count() for route in routes] == [20, 2, 11]


def test_a_swimmers_heart_rate_comes_from_the_chained_file(upload):
    # The strap's clock passes 4,096, where its 12 bits start again, and then counts 1,024 for each beat.
    anchor = files.message(132, (253, "I", files.fit_time(START - 1)), (9, "I", 3000), (6, "B", 90))
    ticks = (4024 | (5048 - 4096) << 12).to_bytes(3, "little")
    beats = files.message(132, (6, "B", bytes([100, 110])), (10, "bytes", ticks))
    upload(files.fit(files.session(60, 60, 50, files.SWIMMING)) + files.fit(anchor, beats))
    assert values(catalog.HEART_RATE) == [100, 110]
    assert Series.objects.get().last_us == (START + 1) * 10**6


def test_a_truncated_fit_file_keeps_what_can_be_read(upload, person):
    whole = files.fit(files.message(12, (0, "e", files.CYCLING)), files.records(range(0, 101, 10)))
    run = upload(whole[:-7])
    assert totals(person) == [("cycling", 90, 270)]
    assert reasons(run) == {"its end is damaged or missing, and only what came before was imported": 1}


def test_a_tcx_file_is_paused_where_its_points_leave_a_gap(upload, person):
    upload(files.tcx())
    assert totals(person) == [("cycling", 200, 1500)]
    assert events() == [("pause", 100), ("resume", 200)]
    assert values(f"{catalog.QUANTITY}CyclingPower") == [170] * 42


def test_a_gpx_file_counts_neither_time_nor_distance_between_its_segments(upload, person):
    upload(files.gpx([0, 60], [600, 660], sport="9"))
    # A thousandth of a degree is 111.195 m.
    assert totals(person) == [("running", 120, pytest.approx(222.39, abs=0.01))]


@pytest.mark.parametrize(
    "plan",
    [
        files.PLANNED_GPX,
        files.fit(files.records([0, 60]), kind=6),
        files.tcx().replace(b"<Activity ", b"<Course ").replace(b"</Activity>", b"</Course>"),
    ],
)
def test_a_planned_route_is_refused_with_the_reason(upload, plan):
    with pytest.raises(BadExport, match="planned route"):
        upload(plan)
    assert not Sample.objects.exists()


def test_the_report_of_a_zip_names_what_was_skipped(upload, person):
    members = {"a.fit": files.run(), "a.fit.gz": gzip.compress(files.run()), "plan.gpx": files.PLANNED_GPX}
    run = upload(files.zipped(members | {"photo.jpg": "x", "bad.gz": b"\x1f\x8bx", "__MACOSX/._a.fit": "x"}))
    assert len(totals(person)) == 1
    assert reasons(run) == {
        "the same workout is in this import twice": 1,
        "most of its points have no time, so it is a planned route and not a recorded workout": 1,
        "it is not a FIT, TCX or GPX file": 1,
        "it is damaged or cannot be read": 1,
    }


def test_importing_again_adds_nothing_and_each_undo_removes_only_its_own(upload, person):
    first, second = upload(files.run()), upload(files.run())
    assert set(outcome(second).values()) == {(0, 1, 0), (0, 3, 0)}
    undone(first)
    assert (len(totals(person)), RoutePoint.objects.count(), SeriesPoint.objects.count()) == (1, 170, 510)
    undone(second)
    assert not any(model.objects.exists() for model in (Sample, Route, Series, RoutePoint, SeriesPoint))


def test_an_undo_takes_back_the_series_that_it_gave_to_an_older_workout(upload):
    upload(files.fit(files.session(1800, 1680, 5040)))
    fuller = upload(files.run())
    assert (Workout.objects.count(), Series.objects.count()) == (1, 3)
    undone(fuller)
    assert (Workout.objects.count(), Series.objects.count()) == (1, 0)


def test_one_run_from_a_phone_two_files_and_two_exports_counts_once(upload, person, phone):
    phone.send(factories.workout(START * 1000 + 4000))
    upload(files.zipped({"a.fit": files.run(), "a.gpx": files.gpx(range(0, 1801, 60))}))
    upload(files.strava_export())
    upload(files.zipped(files.garmin_files()))
    assert [sport for sport, _, _ in totals(person)].count("running") == 1
    assert_equals_rebuild(person)


def test_stravas_export_gives_workouts_with_and_without_a_file(upload, person):
    run = upload(files.strava_export())
    expected = [("running", 1680, 5040), ("strength_training", 3600, None), ("cycling", 500, 3000)]
    assert totals(person) == expected
    assert Sample.objects.earliest("start_us").metadata == {"Name": "Morning run"}
    assert reasons(run) == {"it has no readable file, and its date in the list cannot be read": 1}


def test_garmins_export_gives_workouts_days_and_nights_also_after_a_takeout(upload, person):
    run = upload(files.zipped(files.garmin_files()))
    assert sum(reasons(run).values()) == 4
    other = factories.PersonFactory()
    import_takeout(other, takeout_of(person))
    for owner in (person, other):
        assert totals(owner) == [("running", 1680, 5040), ("swimming", 600, 500)]
        assert days(owner) == {"2024-06-10": 8000}
        assert days(owner, BASAL) == {"2024-06-10": pytest.approx(1600)}
        assert days(owner, catalog.RESTING_HEART_RATE) == {"2024-06-10": 54}
        assert days(owner, catalog.SLEEP) == {"2024-06-10": 450}
        assert Series.objects.filter(person=owner, imported_by__isnull=False).count() == 3


@pytest.mark.parametrize("order", [(3000, 8000), (8000, 3000)])
def test_a_garmin_day_counts_once_beside_a_phone_and_a_fuller_export(upload, person, phone, order):
    phone.send(factories.quantity(2000, START * 1000))
    for steps in order:
        upload(files.zipped(files.garmin_files(steps)))
    assert days(person) == {"2024-06-10": 8000}
    assert days(person, BASAL) == {"2024-06-10": pytest.approx(1600)}
    assert days(person, catalog.SLEEP) == {"2024-06-10": 450}
    assert_equals_rebuild(person)


@pytest.mark.parametrize(
    "export", [files.strava_export(), files.zipped(files.garmin_files())], ids=["s", "g"]
)
def test_an_unpacked_export_is_the_same_as_its_zip(upload, person, tmp_path, export):
    zipped = upload(export)
    zipfile.ZipFile(io.BytesIO(export)).extractall(tmp_path / "folder")
    unpacked = import_path(person, tmp_path / "folder")
    assert unpacked.file_kind == zipped.file_kind
    assert [line["present"] for line in unpacked.report] == [line["added"] for line in zipped.report]


def test_a_refused_route_promises_no_rest(person, tmp_path):
    (tmp_path / "route.gpx").write_text('<gpx><rte><rtept lat="1" lon="1"/></rte></gpx>')
    with pytest.raises(CommandError, match=r"planned route.* Nothing was stored\.$"):
        call_command("import_health", tmp_path / "route.gpx")


@pytest.mark.parametrize("name", ["settings.xml", "plan.xlsx"])
def test_workouts_are_found_beside_other_documents(tmp_path, name):
    other = files.zipped({"xl/workbook.xml": "<workbook/>"}) if name.endswith("xlsx") else "<settings/>"
    (tmp_path / "upload").write_bytes(files.zipped({name: other, "run.gpx": files.gpx([0, 60])}))
    with open_file(tmp_path / "upload") as opened:
        assert opened.kind == "workouts"


@pytest.mark.parametrize(
    "others",
    [
        {"export.xml": "damaged"},
        {"steps.json": "[]"},
        {"activities.csv": "from,to,from (manual),to (manual),Timezone,Activity type,Data,GPS,Modified,x"},
    ],
)
def test_another_makers_zip_is_not_taken_for_workouts(tmp_path, others):
    (tmp_path / "upload").write_bytes(files.zipped(others | {"run.gpx": files.gpx([0, 60])}))
    with suppress(BadExport), open_file(tmp_path / "upload") as opened:
        assert opened.kind not in ("workouts", "strava", "garmin")


@pytest.mark.parametrize("name", files.SEEDS)
@settings(max_examples=8)
@given(data=st.data())
def test_a_damaged_file_stores_what_it_reports(db, tmp_path, name, data):
    (tmp_path / "upload").write_bytes(files.importable(name, fuzzing.damaged(data, files.SEEDS[name])))
    with transaction.atomic():
        with suppress(BadExport):
            import_path(factories.PersonFactory(), tmp_path / "upload")
        lines = [line for run in Import.objects.all() for line in run.report]
        added = sum(line["added"] for line in lines if line["name"] not in ("Routes", "Workout Series"))
        assert Sample.objects.count() == added
        transaction.set_rollback(True)
