"""Tables, through the command. The person's zone is Berlin's."""

from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import catalog
from ingest.files.tables import sheets
from ingest.instants import to_datetime
from ingest.models import Import, Sample
from productapi.queries.ranges import Days, Page, Span
from pulshealth.console.health.lists import Lists
from pulshealth.console.health.spreadsheets import Spreadsheet
from pulshealth.models import Alert
from pulshealth.server.job_worker import work_once
from tests.support import alerts, factories, tables
from tests.support.clients import Reader
from tests.support.fuzzing import damaged
from tests.support.routes import text_of
from tests.support.state import assert_equals_rebuild, days, shown

pytestmark = pytest.mark.usefixtures("no_daily_backup")
INSULIN = f"{catalog.QUANTITY}InsulinDelivery"


@pytest.fixture
def load(person, tmp_path):
    person.time_zone = "Europe/Berlin"
    person.save()

    def load(content, *options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        call_command("import_health", path, *options)
        return Import.objects.latest("pk")

    return load


def readings(identifier, **filters):
    """The shown ones, with their times in UTC."""
    rows = shown().filter(type__identifier=identifier, **filters).order_by("start_us", "value")
    return [(f"{to_datetime(row.start_us):%m-%d %H:%M}", round(row.value, 2)) for row in rows]


def skipped(run):
    return {(line["name"], reason): count for line in run.report for reason, count in line["reasons"]}


def test_clarity_keeps_low_and_high_at_the_limit_and_skips_thresholds(load):
    run = load(tables.CLARITY)
    assert readings(catalog.GLUCOSE) == [("06-10 06:00", 90), ("06-10 06:05", 40), ("06-10 06:10", 400)]
    marked = Sample.objects.filter(metadata_keys__keys='["OutOfRange"]').order_by("value")
    assert [row.metadata_values for row in marked] == ['["low"]', '["high"]']
    assert readings(INSULIN) == [("06-10 06:30", 4.5)]
    assert skipped(run) == {("Blood Glucose", "an alert's threshold, or an unknown kind of row"): 1}


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,Tags,Blood Glucose Measurement (mg/dL),Body weight (lbs)\n"
        '"Jun 10, 2024",7:05:00 PM,,,154.32\n',
        "Time of Measurement,Weight(kg),BMI,Body Fat(%)\n2024.06.10 19:05:00,70.0,22.1,25.0\n",
        "Wiegen\r\n\r\nDatum;Uhrzeit;Gewicht (kg);Größe\r\n10. Juni 2024;19:05 Uhr;70,0;\r\n".encode(
            "cp1252"
        ),
        "When\tWeight\n2024-06-10T17:05:00Z\t70 kg\n".encode("utf-16"),
        tables.workbook(
            '<row><c t="str"><v>Date</v></c><c t="str"><v>Weight (kg)</v></c></row>'
            '<row><c s="1"><v>45453.795138888</v></c><c><v>70</v></c></row>'
        ),
        "Date,Weight（kg）\n2024-06-10 19:05,7.0E+01\n",
    ],
    ids=["mySugr", "Renpho", "German sheet", "UTF-16", "XLSX", "wide brackets and exponent"],
)
def test_one_weight_however_it_is_written(load, content):
    load(content)
    assert readings(catalog.WEIGHT) == [("06-10 17:05", 70)]


@pytest.mark.parametrize(
    ("content", "when"),
    [
        # 45292 is 1 January 2024, and 10 June is 161 days later.
        ("Date,Weight (kg)\n45453,70\n", "06-10 10:00"),
        ("Datum;Gewicht (kg)\n45453,7951388889;70\n", "06-10 17:05"),
        ("Date,Time,Weight (kg)\n45453,0.25,70\n", "06-10 04:00"),
        ("Date,Time,Weight (kg)\n45453,19:05,70\n", "06-10 17:05"),
        ("Steps,Day,Weight (kg)\n45000,2024-06-10,70\n", "06-10 10:00"),
    ],
)
def test_a_spreadsheets_serial_dates(load, content, when):
    load(content)
    assert readings(catalog.WEIGHT) == [(when, 70)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "It is empty"), ("%PDF-1.7", "no kind of file"), (tables.zipped({"a.xml": "<a/>"}), "no kind of")],
    ids=["empty", "pdf", "zip"],
)
def test_an_unknown_file_is_not_taken_for_apples(load, content, cause):
    with pytest.raises(CommandError, match=cause):
        load(content)


def test_withings_zip_gives_fat_as_a_share_and_names_its_other_files(load):
    run = load(tables.zipped({"weight.csv": tables.WITHINGS, "steps.csv": "date,value\n2024-06-10,900\n"}))
    assert readings(catalog.BODY_FAT) == [("06-10 05:05", 0.25)]
    assert skipped(run) == {("steps.csv", "no known table of readings is in it"): 1}


def test_a_damaged_apple_export_with_a_table_in_it_gets_its_own_message(load):
    with pytest.raises(CommandError, match="holds no Apple Health export"):
        load(tables.zipped({"export.xml": "<Heal", "weight.csv": tables.WITHINGS}))


def test_it_guesses_neither_the_day_nor_the_unit(load):
    with pytest.raises(CommandError, match=r"which unit “Mum” is in.*which part of “03/04/2024” is the day"):
        load(tables.OWN_SHEET, "--column", "Mum=weight")
    assert not Import.objects.exists()
    load(tables.OWN_SHEET, "--column", "mum=weight:lb", "--date-order", "dmy")
    assert readings(catalog.WEIGHT) == [("04-03 10:00", 70.08), ("04-04 10:00", 70.31)]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("13/04/2024,70\n04/13/2024,70", [], "day first, and others the month"),
        ("13/04/2024,70", ["--date-order", "mdy"], "cannot be in the chosen order"),
        ("13/04/2024,70", ["--column", "Wait=weight:kg"], "no column “wait”"),
        ("13/04/2024,70", ["--column", "Weight (kg)=weight:mmHg"], "“mmHg” is no unit of Body Weight"),
        ("13/04/2024,70", ["--column", "Weight (kg)=wait:kg"], "“wait” is no type"),
        ("13/04,70", [], "including the year"),
        ("13/04/2024,70\n" + "9" * sheets.MAX_LINE, [], "longer than 100,000 characters"),
    ],
    ids=range(7),
)
def test_what_is_unclear_is_refused_with_its_cause(load, rows, options, cause):
    with pytest.raises(CommandError, match=cause):
        load(f"Date,Weight (kg)\n{rows}\n", *options)
    assert not Sample.objects.exists()


def test_a_tiny_workbook_that_would_fill_the_memory_is_refused(load):
    corners = '<row r="1"><c r="A1"><v>1</v></c></row><row r="90000"><c r="ZZ90000"><v>1</v></c></row>'
    with pytest.raises(CommandError, match="damaged or too large"):
        load(tables.workbook(corners))


def test_the_report_names_each_reason(load):
    run = load(
        "Date,Weight (kg),Steps\n"
        '2024-06-10,70,"8,500"\n2024-06-11,ill,\n2024-06-31,71,\n2124-06-12,72,\n2024-06-13,70,5,900\n'
    )
    assert days(run.person) == {"2024-06-10": 8500}
    assert {reason for name, reason in skipped(run) if name == "Body Weight"} == {
        "the value is not a number",
        "the date is missing or cannot be read",
        "the date is in the future",
        "the row has more cells than the header",
    }


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (5, 4, 3, 2, 1, 0), (0, 1, 3, 2, 4, 5)])
def test_the_repeated_autumn_hour_keeps_both(load, order):
    clocks = ["01:45", "02:15", "02:45", "02:15", "02:45", "03:15"]
    load(tables.LIBRE_HEADER + "".join(f"Libre,1,27-10-2024 {clocks[n]},0,{100 + n},\n" for n in order))
    times = ["10-26 23:45", "10-27 00:15", "10-27 00:45", "10-27 01:15", "10-27 01:45", "10-27 02:15"]
    assert readings(catalog.GLUCOSE) == list(zip(times, range(100, 106), strict=True))


def test_claritys_counter_orders_the_autumn_hour(load):
    load(tables.CLARITY_HEADER + "1,2024-10-27T02:02:00,EGV,,120,,900\n2,2024-10-27T02:57:00,EGV,,110,,600\n")
    assert readings(catalog.GLUCOSE) == [("10-27 00:57", 110), ("10-27 01:02", 120)]


def test_two_in_a_minute_stay_two_beside_the_phone_and_an_overlapping_file(load, person, phone, console):
    at = factories.ms("2024-06-10 05:05") + 40_000
    phone.send(*factories.pressure(130, 85, at))
    load(tables.OMRON)
    later = load(tables.OMRON + "2024/06/11 07:05,Asia/Tokyo,140,90,70\n")
    assert readings(catalog.SYSTOLIC) == [("06-10 05:05", 130), ("06-10 05:05", 130), ("06-10 22:05", 140)]
    assert [(line["added"], line["present"]) for line in later.report] == [(1, 2)] * 3
    assert_equals_rebuild(person)

    console.post(f"/admin/people/{person.pk}/imports/{later.pk}/")
    work_once()
    assert readings(catalog.SYSTOLIC) == [("06-10 05:05", 130)] * 2


@pytest.mark.parametrize(
    ("name", "synced", "header", "cells", "expected"),
    [
        ("BloodGlucose", 100, "Glucose (mmol/L)", ["5.6"], [100]),
        ("BloodGlucose", 100.8873, "Glucose (mg/dL)", ["100"], [100.89]),
        # 325 / 18 is 18.06.
        ("BloodGlucose", 325, "Glucose (mmol/L)", ["18.1"], [325]),
        ("BloodGlucose", 100, "Glucose (mmol/L)", ["5.7"], [102.69, 100]),
        ("BloodGlucose", 100, "Glucose (mmol/L)", ["5.6", "5.6"], [100.89, 100]),
        ("BloodGlucose", 100, "Glucose (mg/dL)", ["101"], [101, 100]),
        ("BodyMass", 80, "Weight (lb)", ["176"], [80]),
        ("BodyMass", 80, "Weight (lb)", ["176.4"], [80]),
        ("BodyMass", 80, "Weight (lb)", ["177"], [80.29, 80]),
        ("BodyMass", 80, "Weight (lb)", ["176", "176.4"], [79.83, 80]),
        ("BodyMass", 80.2, "Weight (kg)", ["80"], [80, 80.2]),
        ("BodyTemperature", 37, "Temperature (°F)", ["98.6"], [37]),
        ("BodyTemperature", 37.1, "Temperature (°F)", ["98.7"], [37.1]),
        ("BodyTemperature", 37, "Temperature (°F)", ["98.8"], [37.11, 37]),
    ],
)
def test_a_rounded_reading_counts_once_and_a_different_one_stays(
    load, person, phone, name, synced, header, cells, expected
):
    identifier = catalog.QUANTITY + name
    phone.send(factories.quantity(synced, factories.ms("2024-06-20 05:05") + 40_000, type=identifier))
    load(f"Date,{header}\n" + "".join(f"2024-06-20 07:05,{cell}\n" for cell in cells))
    assert [value for _, value in readings(identifier)] == expected
    assert_equals_rebuild(person)


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_that_lost_its_seconds_counts_once(load, person, order):
    rows = [("07:05:00", 90), ("07:05:20", 90), ("07:05:59", 95), ("07:06:30", 95)]
    exact = "".join(f"2024-06-20 {clock},{value}\n" for clock, value in rows)
    saved_again = "".join(f"2024-06-20 {clock[:5]},{value}\n" for clock, value in rows)
    for content in [exact, saved_again][::order] * 2:
        load(f"Date,Glucose (mg/dL)\n{content}")
        assert sorted(readings(catalog.GLUCOSE)) == [
            ("06-20 05:05", 90),
            ("06-20 05:05", 90),
            ("06-20 05:05", 95),
            ("06-20 05:06", 95),
        ]
    assert_equals_rebuild(person)


def test_equal_readings_of_two_files_stay_two_if_both_have_seconds(load):
    load("Date,Glucose (mg/dL)\n2024-06-20 07:05:10,90\n")
    load("Date,Glucose (mg/dL)\n2024-06-20 07:05:50,90\n")
    assert len(readings(catalog.GLUCOSE)) == 2


def test_low_and_high_show_as_beyond_the_limit(load, person, console):
    load(tables.CLARITY)
    glucose = Sample.objects.filter(type__identifier=catalog.GLUCOSE).first().type
    listed = Lists(person, Span(), Page(10)).of_type(glucose)
    assert [row.cells[1] for row in listed.rows] == [
        "above 400 mg/dL ▲ high",
        "below 40 mg/dL ▼ very low",
        "90 mg/dL",
    ]
    day = reverse("admin:day", args=[person.pk, "2024-06-10"])
    assert "below 40 mg/dL ▼ very low" in " ".join(console.get(day).text.split())

    load("Date,Glucose (mg/dL)\n" + "".join(f"2024-06-10 12:{minute},100\n" for minute in range(10, 40)))
    assert "below 40 mg/dL ▼ very low to above 400 mg/dL ▲ high" in " ".join(console.get(day).text.split())


def test_old_readings_raise_no_alert_but_a_new_one_does(load, console):
    alerts.watch()
    load(tables.CLARITY)
    alerts.watch()
    assert not Alert.objects.exists()
    load(f"Date,Glucose (mg/dL)\n{to_datetime(alerts.ago(minutes=9) * 1000).isoformat()},45\n")
    alerts.watch()
    assert Alert.objects.count() == 1


@pytest.mark.parametrize("form", ["spreadsheet", "API"])
def test_our_own_downloads_read_back(load, person, phone, form):
    at = factories.ms("2024-06-20 05:05") + 40_000
    phone.send(factories.quantity(0.255, at, type=catalog.BODY_FAT))
    person.refresh_from_db()
    if form == "API":
        query = {"dataset": "samples", "type": catalog.BODY_FAT, "start": at - 1, "end": at + 1}
        content = text_of(Reader(person).get("/v1/export", format="csv", **query))
    else:
        day = to_datetime(at * 1000).date()
        content = b"".join(Spreadsheet(person, Days(day, day), [catalog.BODY_FAT]).chunks("samples"))
    assert load(content, "--user", str(person.uuid)).report[0]["present"] == 1
    other = factories.PersonFactory(time_zone="Europe/Berlin")
    load(content, "--user", str(other.uuid))
    assert days(other, catalog.BODY_FAT) == {"2024-06-20": pytest.approx(0.255)}


@pytest.mark.parametrize("name", tables.SEEDS)
@settings(max_examples=15)
@given(data=st.data())
def test_a_damaged_table_stores_what_it_reports(load, name, data):
    with transaction.atomic():
        with suppress(CommandError):
            load(damaged(data, tables.SEEDS[name].encode()))
        added = sum(line["added"] for run in Import.objects.all() for line in run.report)
        assert Sample.objects.count() == added
        transaction.set_rollback(True)
