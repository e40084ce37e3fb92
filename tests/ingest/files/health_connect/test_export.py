from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import catalog
from ingest.feeds.health_connect_types import table
from ingest.files.errors import BadExport
from ingest.files.health_connect import database as reading
from ingest.files.health_connect.workouts import EXPORT_TABLE, sport_of
from ingest.models import Sample
from ingest.senders.activities import activity
from pulshealth.server.job_worker import work_once
from tests.support import factories
from tests.support.alerts import ago, watch
from tests.support.bodies import connect, iso
from tests.support.exports import import_path, outcome
from tests.support.fuzzing import VALUES, damaged
from tests.support.health_connect import APPS, EVERYTHING, at, database, during, ms, write
from tests.support.state import assert_equals_rebuild, days, shown

pytestmark = pytest.mark.usefixtures("no_daily_backup")
DAY = "2024-06-10"
TOTALS = {
    catalog.STEPS: 1000,
    factories.WEIGHT: 80.5,
    catalog.SYSTOLIC: 120,
    catalog.HEART_RATE: 140,
    catalog.SLEEP: 360,
    catalog.WALKING_DISTANCE: 700,
    catalog.SPORT_DISTANCES["cycling"]: 20_000,
    f"{catalog.QUANTITY}DietaryEnergyConsumed": 500,
    f"{catalog.QUANTITY}DietarySodium": 500,
}


@pytest.fixture
def load(person, tmp_path):
    return lambda tables, script="": import_path(person, write(tmp_path / "hc.zip", database(tables, script)))


def totals(person):
    return {identifier: days(person, identifier).get(DAY) for identifier in TOTALS}


def reasons(run):
    return {reason: count for line in run.report for reason, count in line["reasons"]}


def send_everything(phone):
    """The records of EVERYTHING, as the webhook sends them."""

    def record(start, end=None, app=1, **fields):
        times = {"start_time": iso(start), "end_time": iso(end)} if end else {"time": iso(start)}
        return times | fields | {"metadata": {"data_origin": APPS[app], "id": f"id-{start}"}}

    stages = [record("00:00", "05:00", stage="4"), record("05:00", "06:00", stage="5")]
    connect(
        phone,
        steps=[record("09:00", "09:10", app=2, count=1000)],
        weight=[record("07:00", kilograms=80.5)],
        blood_pressure=[record("07:05", systolic=120, diastolic=80)],
        nutrition=[record("12:00", "12:30", calories=500, sodium_grams=0.5)],
        menstruation_flow=[record("08:00", flow=3)],
        heart_rate=[record("18:00", bpm=130), record("18:01", bpm=150)],
        sleep=[record("00:00", session_end_time=iso("06:00"), duration_seconds=21_600, stages=stages)],
        exercise=[record("18:00", "19:00", type="8", title="Home")],
        distance=[record("09:00", "09:10", meters=700), record("18:00", "19:00", meters=20_000)],
    )


def test_one_of_everything(load, person, reader):
    run = load(EVERYTHING)
    assert (run.file_kind, reasons(run), totals(person)) == ("health_connect", {}, TOTALS)
    (ride,) = reader.json("/v1/workouts")["workouts"]
    assert (ride["activityType"], ride["durationS"], ride["distanceM"]) == ("cycling", 3600, 20_000)
    assert Sample.objects.count() == 15


def test_it_gives_every_array_of_the_webhook(load):
    layout = table(EXPORT_TABLE)
    arrays = {rule["array"] for rule in layout["quantities"].values()} | layout["series"].keys()
    # The app calculates the BMI. Health Connect has none.
    assert table()["quantities"].keys() - arrays == {"bmi"}
    tables = {}
    for name, rule in layout["quantities"].items():
        tables[f"{name}_record_table"] = [at("10:00", **dict.fromkeys(rule["columns"], 5))]
    for name in table()["categories"]:
        tables[f"{layout['category_tables'].get(name, name)}_record_table"] = [at("10:00")]
    assert reasons(load(tables)) == {}
    # 22 tables of quantities, of which blood pressure has two types, and 7 of categories.
    assert Sample.objects.count() == 30


def test_sports_have_the_webhooks_names():
    codes = table(EXPORT_TABLE)["exercises"]
    assert len(codes) == 56
    for code, sent in codes.items():
        assert sport_of(int(code)) == activity(table()["exercises"][str(sent)]) != "other"
    assert (sport_of(33), sport_of(999)) == ("running", "other")


@pytest.mark.parametrize("webhook_first", [True, False])
def test_a_record_that_also_came_by_webhook_counts_once(load, person, phone, webhook_first):
    if webhook_first:
        send_everything(phone)
    run = load(EVERYTHING)
    if webhook_first:
        assert {added for added, _, _ in outcome(run).values()} == {0}
    else:
        send_everything(phone)
    assert (totals(person), shown().count(), Sample.objects.count()) == (TOTALS, 15, 30)
    assert_equals_rebuild(person)


def test_steps_follow_androids_priority(load, person):
    steps = [
        during("09:00", "09:10", app=2, count=1000),
        during("09:00", "09:10", app=1, count=1300),
        # Half of this lies beside the watch's.
        during("09:55", "10:05", app=1, count=400),
        during("10:00", "10:10", app=2, count=50),
        during("11:00", "11:10", app=3, count=9000),
    ]
    run = load(EVERYTHING | {"steps_record_table": steps})
    assert days(person) == {DAY: 1250}
    assert reasons(run) == {
        "an app with a higher priority has steps for the same time": 1,
        "their app is not among Health Connect's data sources": 1,
    }


def test_a_newer_export_adds_what_is_new_and_undo_removes_just_that(load, person, console):
    load(EVERYTHING)
    steps = [*EVERYTHING["steps_record_table"], during("20:00", "20:10", count=7)]
    newer = load(EVERYTHING | {"steps_record_table": steps})
    assert (Sample.objects.count(), days(person)) == (16, {DAY: 1007})
    console.post(f"/admin/people/{person.pk}/imports/{newer.pk}/")
    work_once()
    assert (Sample.objects.count(), totals(person)) == (15, TOTALS)
    assert_equals_rebuild(person)


def test_only_a_recent_reading_alerts(load, channel, hook):
    for hours, alerts in ((24 * 30, 0), (1, 1)):
        load({"blood_glucose_record_table": [{"time": round(ago(hours=hours)), "level": 2.5}]})
        watch()
        assert len(hook.received) == alerts


def test_the_report_names_what_was_skipped(load):
    weights = [at("07:00", weight="heavy"), at("07:00", weight=1) | {"time": 2**62}]
    run = load({"weight_record_table": weights, "SpeedRecordTable": [during("09:00", "09:10")]})
    assert outcome(run) == {catalog.display_name(factories.WEIGHT): (0, 0, 2), "Speed": (0, 0, 1)}


@pytest.mark.parametrize(
    "script",
    [
        f"CREATE VIEW weight_record_table AS SELECT {ms('07:00')} AS time, 80000 AS weight",
        "CREATE TABLE weight_record_table (time, weight AS (80000));"
        f"INSERT INTO weight_record_table VALUES ({ms('07:00')})",
    ],
)
def test_views_and_generated_columns_are_not_run(load, script):
    load({}, script)
    assert not Sample.objects.exists()


@pytest.mark.parametrize(
    "sql", ["SELECT * FROM shown", "DELETE FROM kept", "SELECT abs(1)", "ATTACH '' AS a"]
)
def test_the_connection_only_reads_tables(db, tmp_path, sql):
    content = database({"kept": [{"a": 1}]}, "CREATE VIEW shown AS SELECT a FROM kept")
    (tmp_path / "any").write_bytes(content)
    opened = reading.Database(reading.Member(tmp_path, len(content), lambda: (tmp_path / "any").open("rb")))
    assert list(opened.rows("kept", ["a"])) == [(1,)]
    with pytest.raises(reading.sqlite3.DatabaseError, match=r"authoriz|prohibited"):
        opened.connection.execute(sql)


def test_a_join_that_multiplies_its_rows_is_stopped(load):
    script = "CREATE TABLE heart_rate_record_table (row_id);"
    script += "INSERT INTO heart_rate_record_table SELECT 1 FROM heart_rate_record_series_table"
    with pytest.raises(BadExport, match="far longer"):
        load({"heart_rate_record_series_table": [{"parent_key": 1}] * 300}, script)


@pytest.mark.parametrize(("limit", "value", "cause"), [("MAX_BYTES", 9, "larger"), ("SECONDS", -1, "longer")])
def test_size_and_time_are_limited(load, monkeypatch, limit, value, cause):
    monkeypatch.setattr(reading, limit, value)
    with pytest.raises(BadExport, match=cause):
        load(EVERYTHING)


def test_an_outsized_schema_is_refused(load):
    def views(number):
        return "".join(f"CREATE VIEW view_{index} AS SELECT 1;" for index in range(number))

    load({}, views(500))
    with pytest.raises(BadExport, match="far more tables"):
        load({}, views(1500))


def test_an_edit_counts_once_the_older_export_is_undone(load, person, console):
    older = load(EVERYTHING)
    load(EVERYTHING | {"weight_record_table": [at("07:00", weight=79_000.0)]})
    console.post(f"/admin/people/{person.pk}/imports/{older.pk}/")
    work_once()
    assert totals(person) == TOTALS | {factories.WEIGHT: 79}


def test_another_database_and_a_truncated_one_are_refused(load, person, tmp_path):
    with pytest.raises(BadExport, match="not one of Health Connect"):
        load({}, "DROP TABLE application_info_table")
    with pytest.raises(BadExport, match="damaged"):
        import_path(person, write(tmp_path / "cut.zip", database(EVERYTHING)[:3000]))


@settings(max_examples=20)
@given(data=st.data())
def test_a_damaged_export_is_stored_or_refused_clearly(db, tmp_path, data):
    name = data.draw(st.sampled_from(list(EVERYTHING)))
    column = data.draw(st.sampled_from(list(EVERYTHING[name][0])))
    value = data.draw(VALUES.filter(lambda value: value not in ([], {}, 2**63)))
    content = database(EVERYTHING | {name: [EVERYTHING[name][0] | {column: value}]})
    if data.draw(st.booleans()):
        content = damaged(data, content)
    with transaction.atomic():
        person = factories.PersonFactory()
        with suppress(BadExport):
            import_path(person, write(tmp_path / "hc.zip", content))
        assert_equals_rebuild(person)
        transaction.set_rollback(True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_that_was_edited_between_two_exports_shows_once(load, person, order):
    def export(changed, grams, systolic, woke):
        weights = [
            at("07:00", weight=grams, last_modified_time=ms(changed)),
            at("07:00", app=2, weight=70_000.0),
        ]
        return {
            "weight_record_table": weights,
            "blood_pressure_record_table": [at("07:05", systolic=systolic, diastolic=80.0)],
            "sleep_session_record_table": [during("00:00", woke)],
        }

    older, newer = export("08:00", 85_000.0, 210.0, "08:00"), export("09:00", 80_500.0, 120.0, "06:00")
    # The phone may clear out old records, which is no edit.
    older["weight_record_table"].append(at("06:00", weight=81_000.0))
    for tables in [older, newer][::order]:
        load(tables)

    def values(identifier):
        return sorted(shown().filter(type__identifier=identifier).values_list("value", flat=True))

    assert values(factories.WEIGHT) == [70, 80.5, 81]
    assert (values(catalog.SYSTOLIC), values(catalog.DIASTOLIC)) == ([120], [80])
    assert days(person, catalog.SLEEP) == {DAY: 360}
    assert_equals_rebuild(person)
