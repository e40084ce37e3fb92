"""An import's report and error are stored in English, and shown in each reader's language."""

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import translation

from ingest import feeds
from ingest.importing import runner
from ingest.models import Import, Job, Source
from pulshealth.server.job_worker import work_once
from tests.support import bodies, exports
from tests.support.console import in_order, upload, words

pytestmark = pytest.mark.usefixtures("no_daily_backup")

GOOD = exports.record(5)
NOT_A_NUMBER = exports.record("many")
# Its reason names a line of the file.
DAMAGED = '<Record type="Broken" value="a<b"/>'


@pytest.fixture
def german(console):
    console.defaults["HTTP_ACCEPT_LANGUAGE"] = "de"
    return console


@pytest.fixture
def send(german, person, tmp_path):
    """Uploads an export, and returns the address of its report."""
    return lambda xml: upload(german, person, exports.export_zip(tmp_path, xml))["Location"]


@pytest.mark.parametrize("in_two_processes", [False, True])
def test_report_is_in_each_readers_language(german, send, monkeypatch, in_two_processes):
    if in_two_processes:
        monkeypatch.setattr(runner, "PARALLEL_BYTES", 0)
    report = send(exports.xml(GOOD, NOT_A_NUMBER, DAMAGED))
    work_once()
    page = words(german.get(report))
    in_order(page, "abgeschlossen", "1 hinzugefügt, 0 schon vorhanden, 2 übersprungen.")
    in_order(page, "1: die XML-Datei ist in Zeile", "1 0 1: ein Wert fehlt oder ist keine Zahl")
    in_order(words(german.get(report, HTTP_ACCEPT_LANGUAGE="en")), "1: the XML is damaged at line")
    in_order(words(german.get(report, HTTP_ACCEPT_LANGUAGE="es")), "1: el XML está dañado en la línea")


def test_restarted_job_counts_once(german, send):
    report = send(exports.xml(GOOD, NOT_A_NUMBER))
    english = [{"type": "X", "name": "X", "added": 0, "present": 0, "skipped": 1, "reasons": [["old", 1]]}]
    Import.objects.update(report=english, error=runner.INTERRUPTED)
    Job.objects.update(state="running")
    work_once()
    (line,) = Import.objects.get().report
    assert (line["name"], line["reasons"]) == ("Steps", [["a value is missing or not a number", 1]])
    assert "unterbrochen" not in words(german.get(report))


def test_failure_is_in_each_readers_language_and_escaped(german, person, send):
    report = send(exports.xml(GOOD)[:-14])
    work_once()
    in_order(words(german.get(report)), "fehlgeschlagen", "Die XML-Datei ist abgeschnitten")
    banner = german.get(f"/admin/people/{person.pk}/import/").text
    assert "vor &lt;/HealthData&gt;. Der Importbericht zeigt, was gespeichert wurde." in banner
    in_order(words(german.get(report, HTTP_ACCEPT_LANGUAGE="en")), "failed", "The XML is cut short")
    banner = german.get(f"/admin/people/{person.pk}/import/", HTTP_ACCEPT_LANGUAGE="en").text
    assert "before &lt;/HealthData&gt;. The import&#x27;s report says what was stored." in banner


def test_file_is_refused_in_german(german, person, tmp_path):
    (path := tmp_path / "cut.zip").write_bytes(b"PK\x03\x04 and no more")
    page = words(upload(german, person, path))
    in_order(page, "Die ZIP-Datei ist abgeschnitten oder beschädigt.", "Es wurde nichts gespeichert.")
    assert not Import.objects.exists()


def test_command_stays_english_and_its_report_is_read_in_german(german, person, tmp_path, capsys):
    call_command("import_health", exports.export_zip(tmp_path, exports.xml(GOOD, NOT_A_NUMBER)))
    assert "1 skipped: a value is missing or not a number" in capsys.readouterr().out
    page = words(german.get(reverse("admin:import_report", args=[person.pk, Import.objects.get().pk])))
    assert "1: ein Wert fehlt oder ist keine Zahl" in page


def test_what_an_app_sent_wrongly_is_told_in_german_and_to_the_app_in_english(german, person, phone):
    noon, eleven = bodies.iso("12:00"), bodies.iso("11:00")
    steps = [
        bodies.total(None, eleven, noon),
        bodies.total("many", eleven, noon),
        bodies.total(5, "today", noon),
        bodies.total(5, "0001-01-01T00:00:00Z", noon),
        bodies.total(5, noon, eleven),
    ]
    answer = bodies.connect(phone, steps=steps)
    assert "end_time is before start_time" in str(answer["reasons"])
    night = bodies.night(startDate=bodies.at("01:00"), endDate=bodies.at("02:00"), value="Dozing")
    bodies.export(phone, night, {"name": "step_count", "units": "count", "data": "none"})
    page = words(german.get(f"/admin/people/{person.pk}/import/"))
    for reason in (
        "count fehlt",
        "count ist keine Zahl wie 1234.5",
        "start_time ist keine Zeitangabe wie",
        "start_time liegt nicht zwischen den Jahren",
        "end_time liegt vor start_time",
        "die Schlafphase 'Dozing' ist unbekannt",
        "data ist keine Liste",
    ):
        assert reason in page
    status = german.get(f"/admin/accounts/token/{phone.token.pk}/status/").json()
    assert "die Schlafphase 'Dozing' ist unbekannt" in status["text"]


def test_report_that_an_earlier_release_stored_is_read_in_german(german, person):
    line = {"type": "VisionPrescription", "name": "Vision Prescription", "added": 0, "present": 0}
    line |= {"skipped": 3, "reasons": [["the unit lb cannot be converted to m", 2], ["reworded since", 1]]}
    run = Import.objects.create(person=person, file_name="old.zip", state="finished", report=[line])
    page = words(german.get(reverse("admin:import_report", args=[person.pk, run.pk])))
    in_order(page, "Sehhilfenrezept", "2: die Einheit lb lässt sich nicht in m", "1: reworded since")


def test_source_named_after_its_feed_is_stored_in_english(german, person, tmp_path):
    (path := tmp_path / "run.gpx").write_text(
        '<gpx><trk><trkseg><trkpt lat="1" lon="1"><time>2024-03-01T10:00:00Z</time></trkpt>'
        '<trkpt lat="1.01" lon="1"><time>2024-03-01T10:10:00Z</time></trkpt></trkseg></trk></gpx>'
    )
    upload(german, person, path)
    work_once()
    assert Source.objects.get().name == "Workout files"
    page = german.get(f"/admin/people/{person.pk}/sources/").text
    assert "<h3>Trainingsdateien</h3>" in page and 'name="source" value="Workout files"' in page


def test_only_a_feeds_name_is_translated():
    with translation.override("de"):
        assert feeds.shown_name("Imported table") == "Importierte Tabelle"
        assert feeds.shown_name("Files") == "Files"
