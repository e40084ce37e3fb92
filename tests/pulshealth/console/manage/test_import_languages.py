"""An import is worded in its uploader's language, although the job worker runs it."""

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import translation

from ingest import feeds
from ingest.importing import runner
from ingest.models import Import, Job, Source
from pulshealth.server.job_worker import work_once
from tests.support import exports
from tests.support.console import in_order, upload, words

pytestmark = pytest.mark.usefixtures("no_daily_backup")

GOOD = exports.record(5)
NOT_A_NUMBER = exports.record("many")
# Its reason names a line of the file, so it cannot be looked up once it is stored.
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
def test_report_is_in_the_uploaders_language(german, send, monkeypatch, in_two_processes):
    if in_two_processes:
        monkeypatch.setattr(runner, "PARALLEL_BYTES", 0)
    report = send(exports.xml(GOOD, NOT_A_NUMBER, DAMAGED))
    work_once()
    page = words(german.get(report))
    in_order(page, "abgeschlossen", "1 hinzugefügt, 0 schon vorhanden, 2 übersprungen.")
    in_order(page, "1: die XML-Datei ist in Zeile", "1 0 1: ein Wert fehlt oder ist keine Zahl")
    assert translation.get_language() == "en"


def test_restarted_job_keeps_the_language_and_counts_once(german, send):
    report = send(exports.xml(GOOD, NOT_A_NUMBER))
    english = [{"type": "X", "name": "X", "added": 0, "present": 0, "skipped": 1, "reasons": [["old", 1]]}]
    Import.objects.update(report=english, error=runner.INTERRUPTED)
    Job.objects.update(state="running")
    work_once()
    (line,) = Import.objects.get().report
    assert (line["name"], line["reasons"]) == ("Steps", [["ein Wert fehlt oder ist keine Zahl", 1]])
    assert "unterbrochen" not in words(german.get(report))


def test_failure_is_in_the_uploaders_language_and_escaped(german, person, send):
    report = send(exports.xml(GOOD)[:-14])
    work_once()
    in_order(words(german.get(report)), "fehlgeschlagen", "Die XML-Datei ist abgeschnitten")
    banner = german.get(f"/admin/people/{person.pk}/import/").text
    assert "vor &lt;/HealthData&gt;. Der Importbericht zeigt, was gespeichert wurde." in banner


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
