"""A monitor's Low and High are stored as its limits, and are never told as measured values."""

import pytest
from django.core.management import call_command

from ingest import catalog
from ingest.instants import to_datetime
from productapi import findings
from productapi.queries.ranges import Days
from productapi.text.findings import words
from pulshealth.alerts import stored
from pulshealth.models import Alert
from tests.support import alerts, tables
from tests.support import console as pages
from tests.support.findings import at, day

pytestmark = pytest.mark.usefixtures("no_daily_backup")


@pytest.fixture
def load(person, tmp_path):
    def load(*readings):
        """Imports a Clarity table of these times, in epoch milliseconds, and values."""
        rows = [f"1,{to_datetime(ms * 1000):%Y-%m-%dT%H:%M:%S},EGV,,{value},,1\n" for ms, value in readings]
        path = tmp_path / "table"
        path.write_text(tables.CLARITY_HEADER + "".join(rows))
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
