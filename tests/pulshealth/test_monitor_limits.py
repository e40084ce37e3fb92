"""A monitor's Low and High are stored as its limits, and are never told as measured values."""

import pytest
from django.core.management import call_command

from accounts.models import Preferences
from ingest import catalog
from ingest.instants import to_datetime
from productapi import findings
from productapi.queries.ranges import Days
from productapi.text.findings import words
from pulshealth.alerts import stored
from pulshealth.models import Alert
from tests.support import alerts, factories, mcp, tables
from tests.support import console as pages
from tests.support.findings import at, day

pytestmark = pytest.mark.usefixtures("no_daily_backup")


@pytest.fixture
def load(person, tmp_path):
    def load(*readings, unit="mg/dL"):
        """Imports a Clarity table of these times, in epoch milliseconds, and values."""
        rows = [f"1,{to_datetime(ms * 1000):%Y-%m-%dT%H:%M:%S},EGV,,{value},,1\n" for ms, value in readings]
        path = tmp_path / "table"
        path.write_text(tables.CLARITY_HEADER.replace("mg/dL", unit) + "".join(rows))
        call_command("import_health", path)
        person.refresh_from_db()

    person.time_zone = "UTC"
    person.save()
    return load


def said(person):
    return [words(finding, "UTC") for finding in findings.of(person, Days(day(29), day(0)), True)]


def test_a_finding_says_that_the_reading_was_beyond_the_limit(load, person, reader):
    load((at(2), "Low"), (at(1), "High"))
    assert [told.headline for told in said(person)] == [
        "Blood Glucose very low: below 40 mg/dL",
        "Blood Glucose high: above 400 mg/dL",
    ]
    worst = [finding["figures"]["worst"] for finding in reader.json("/v1/findings")["findings"]]
    assert [(reading["value"], reading["outOfRange"]) for reading in worst] == [(40, "low"), (400, "high")]


def test_low_is_lower_than_a_measured_40(load, person):
    load((at(2), "Low"), (at(1), 40))
    (told,) = said(person)
    assert told.headline == "Blood Glucose very low: below 40 mg/dL"
    assert "The last was 40 mg/dL" in told.sentence


def test_an_alert_says_so(load, console):
    alerts.watch()
    load((alerts.ago(minutes=9), "Low"))
    alerts.watch()
    assert stored.words_of(Alert.objects.get()).detail == "below 40 mg/dL"


def test_a_chart_and_the_report_say_so(load, person, console):
    load((at(3), 100), (at(2), "Low"), (at(1), "High"))
    drawn = pages.chart(console, person, catalog.GLUCOSE, period="week")
    assert drawn["detail"].startswith("Lowest below 40 mg/dL, highest above 400 mg/dL")
    report = pages.words(console.get(f"/admin/people/{person.pk}/report/"))
    # The lowest, the highest and the latest.
    assert "below 40 mg/dL above 400 mg/dL above 400 mg/dL" in report
    assert "below 40 mg/dL ▼" in report
    assert report.count("40 mg/dL") == report.count("below 40 mg/dL")
    assert report.count("400 mg/dL") == report.count("above 400 mg/dL")


def test_only_the_episode_that_had_a_low_says_so(load, person, console):
    readings = []
    for ago, lowest in ((2, "Low"), (1, 40)):
        values = [100] * 20 + [60, 50, lowest, 50, 60] + [100] * 20
        readings += [(at(ago) + index * 300_000, value) for index, value in enumerate(values)]
    load(*readings)
    report = pages.words(console.get(f"/admin/people/{person.pk}/report/"))
    pages.in_order(report, "25 min 40 mg/dL", "25 min below 40 mg/dL")


def series_with(values, ago=1):
    """A monitor's readings from 10:00, five minutes apart, with 100 mg/dL before and after these."""
    return [(at(ago) + index * 300_000, value) for index, value in enumerate([100, *values, *[100] * 20])]


def test_the_latest_value_says_so(load, person, console, reader):
    load((at(2), 100), (at(1), "Low"))
    pages.in_order(pages.words(console.get("/admin/")), "Blood Glucose", "below 40 mg/dL")
    for path in ("/admin/", f"/admin/people/{person.pk}/"):
        page = pages.words(console.get(path))
        assert page.count("40 mg/dL") == page.count("below 40 mg/dL")
    (latest,) = reader.json("/v1/metrics/latest", types=catalog.GLUCOSE)["metrics"]
    assert (latest["value"], latest["outOfRange"]) == (40, "low")


def test_a_chart_s_points_say_so(load, person, console):
    load((at(3), 40), (at(2), "Low"), (at(1, 9), "High"), (at(1), 100))
    (line,) = pages.chart(console, person, catalog.GLUCOSE, **{"from": day(3), "until": day(1)})["series"]
    assert line["texts"] == [
        "40 mg/dL, below range",
        "below 40 mg/dL, below range",
        "250 mg/dL (100 mg/dL to above 400 mg/dL), above range",
    ]


def test_a_day_s_curve_says_so(load, person, console):
    load(*series_with([40, "Low", "High"]))
    curve = pages.charts_in(console.get(f"/admin/people/{person.pk}/days/{day(1)}/"))["Blood Glucose"]
    assert curve["headline"] == "below 40 mg/dL to above 400 mg/dL"
    assert curve["series"][0]["texts"][1:4] == [
        "40 mg/dL, below range",
        "below 40 mg/dL, below range",
        "above 400 mg/dL, above range",
    ]


def test_a_headline_of_only_lows_says_so(load, person, console):
    load((at(1), "Low"))
    drawn = pages.chart(console, person, catalog.GLUCOSE, period="week")
    assert drawn["detail"].startswith("Lowest below 40 mg/dL, highest below 40 mg/dL")


def test_a_finger_stick_of_40_was_measured(load, person, console, phone):
    load(*series_with(["Low"]))
    phone.send(factories.quantity(40, at(2, 7), type=catalog.GLUCOSE))
    page = pages.words(console.get(pages.type_path(person, catalog.GLUCOSE)))
    assert " 1 40 mg/dL 40 mg/dL 40 mg/dL" in page


def test_low_is_lower_than_a_measured_2_2_mmol(load, person, console):
    # 2.2 mmol/L is 39.6 mg/dL.
    load((at(2), "Low"), (at(1), 2.2), unit="mmol/L")
    assert said(person)[0].headline == "Blood Glucose very low: below 40 mg/dL"
    login = console.session["_auth_user_id"]
    Preferences.objects.update_or_create(login_id=login, defaults={"language": "de", "glucose": "mmol/L"})
    drawn = pages.chart(console, person, catalog.GLUCOSE, period="week")
    assert drawn["detail"].startswith("Minimum unter 2,2 mmol/L, Maximum 2,2 mmol/L")


def test_high_passes_a_rule_at_the_monitor_s_limit(load, person, console):
    alerts.add_rule(console, person, catalog.GLUCOSE, "above", 400)
    alerts.watch()
    load((alerts.ago(minutes=14), 400), (alerts.ago(minutes=9), "High"))
    alerts.watch()
    assert stored.words_of(Alert.objects.get()).detail == "above 400 mg/dL"


def test_the_summary_gives_the_time_of_the_low(load, reader):
    load((at(3), "High"), (at(2), "Low"), (at(1), 40))
    vital = reader.json("/v1/summary", format="json")["vitals"]["glucose"]
    assert (vital["lowest"], vital["lowestOutOfRange"], vital["lowestTimestamp"]) == (40, "low", at(2))
    assert vital["highestOutOfRange"] == "high"
    assert "latestOutOfRange" not in vital
    assert (
        f"latest 40 mg/dL on {day(1)} 10:00, lowest below 40 mg/dL on {day(2)} 10:00, highest above 400 mg/dL"
    ) in mcp.call(reader, "get_summary")["markdown"]


def test_the_tools_say_so(load, reader):
    load(*series_with([40, "Low", 50, 60]))
    (vital,) = mcp.call(reader, "get_vitals_and_events")["vitals"]
    assert (vital["lowest"], vital["lowest_out_of_range"]) == (40, "low")
    (episode,) = mcp.call(reader, "get_glucose")["low_episodes"]
    assert episode["lowest_out_of_range"] == "low"
    listed = mcp.call(reader, "get_samples", type="Blood Glucose")["samples"]
    assert [sample.get("out_of_range") for sample in listed[:4]] == [None, None, "low", None]
    for every in ("hour", "day"):
        (metric,) = mcp.call(reader, "get_metrics", types=["Blood Glucose"], every=every)["metrics"]
        first = metric["buckets"][0]
        assert (first["min"], first["min_out_of_range"], first.get("max_out_of_range")) == (40, "low", None)


def test_fhir_has_a_comparator(load, reader):
    load((at(3), "High"), (at(2), 40), *series_with(["Low"]))
    _, *entries = reader.json("/v1/fhir", start=at(4), end=at(0))["entry"]
    high, measured, whole_day = (entry["resource"] for entry in entries)
    values = [part["valueQuantity"] for part in (high, measured, *whole_day["component"])]
    assert [(value.get("comparator"), value["value"]) for value in values] == [
        (">", 400),
        (None, 40),
        ("<", 40),
        (None, 100),
    ]
