import re

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from accounts.models import Person
from ingest import jobs
from ingest.models import Import, Job
from pulshealth.console.banners import shown_jobs
from pulshealth.server.job_worker import work_once
from tests.support import exports as x
from tests.support import factories as f
from tests.support.console import upload
from tests.support.takeouts import batches, takeout_of

pytestmark = pytest.mark.usefixtures("no_daily_backup")

WHOLE = x.xml(x.record(5))
CUT_SHORT = WHOLE[:-14]


@pytest.fixture
def send(console, person, tmp_path):
    """Uploads an export, and returns the address of its report."""
    return lambda xml: upload(console, person, x.export_zip(tmp_path, xml))["Location"]


@pytest.fixture
def tab(console, person):
    return lambda **params: console.get(f"/admin/people/{person.pk}/import/", params).text


def states(page):
    return re.findall(r"</a></td><td>[^<]*</td><td>(\w+)", page)


def test_waiting_running_and_failed_are_told_apart(console, send, tab):
    report = send(CUT_SHORT)
    assert states(tab()) == ["Waiting"]
    Job.objects.update(state="running")
    assert states(tab()) == ["Running"]
    work_once()
    assert states(tab()) == ["Failed"]
    for path in (report, "/admin/ingest/import/"):
        assert ">failed<" in console.get(path).text


def test_an_import_by_the_command_runs_only_while_its_lock_is_held(person, tab):
    Import.objects.create(person=person, file_name="killed.zip")
    Import.objects.create(person=person, file_name="export.zip")
    with jobs.person_lock(person.pk):
        assert states(tab()) == ["Running", "Failed"]
    assert states(tab()) == ["Failed", "Failed"]


def test_a_later_success_ends_the_banner_of_a_failure(console, send, tab):
    send(WHOLE)
    failed = send(CUT_SHORT)
    work_once()
    assert "ph-bad" in tab()
    later = send(WHOLE)
    assert "cut short" in console.get(failed).text and "cut short" not in console.get(later).text
    work_once()
    assert "ph-bad" not in tab()


def test_anothers_success_leaves_the_banner_and_an_undo_ends_it(console, send, tmp_path, rf):
    request = rf.get("/")
    request.user, failed = User.objects.get(), send(CUT_SHORT)
    work_once()
    x.import_path(f.PersonFactory(), x.export_zip(tmp_path, WHOLE))
    assert [job.state for job in shown_jobs(request)] == ["failed"]
    console.post(failed)
    work_once()
    assert not shown_jobs(request)


def test_an_undone_import_no_longer_says_added(console, send, tab):
    report = send(WHOLE)
    work_once()
    assert "1 added" in tab()
    console.post(report)
    work_once()
    for page in (tab(), console.get(report).text):
        assert "1 row was removed" in page and not re.search("1 added|>Added<", page)


def test_imports_page_on_after_twenty(person, tab):
    Import.objects.bulk_create(
        Import(person=person, file_name=f"{n}.zip", state="finished") for n in range(22)
    )
    assert len(states(tab())) == 20 and 'rel="next" href="?page=2"' in tab()
    assert re.findall(r">(\d+)\.zip", tab(page=2)) == ["1", "0"]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Lima", "Pacific/Auckland"])
def test_only_another_birth_date_is_warned_of(console, person, send, zone):
    # The phone sends local midnight, and the export a plain date.
    Person.objects.update(time_zone=zone, birth_us=int(f.ms("1990-01-15", zone)) * 1000)
    same, other = send(x.xml(x.me("1990-01-15"))), send(x.xml(x.me("1990-01-14")))
    work_once()
    assert "birth date" not in console.get(same).text
    assert f"export is 14 Jan 1990, but that of {person} is 15 Jan 1990." in console.get(other).text


def test_the_command_warns_of_another_birth_date(person, tmp_path, capsys):
    for born, warned in [("1990-01-15", False), ("1990-01-15", False), ("1950-02-03", True)]:
        call_command("import_health", x.export_zip(tmp_path, x.xml(x.me(born), x.record(5))))
        assert ("Warning: The birth date in this export is" in capsys.readouterr().err) is warned


def test_the_clinical_file_and_one_batch_of_a_takeout_say_what_to_do(console, person, phone, tmp_path):
    phone.send(f.quantity(5))
    (clinical := tmp_path / "export_cda.xml").write_text('<ClinicalDocument xmlns="urn:hl7-org:v3"/>')
    (batch := tmp_path / "0000001.ndjson.gz").write_bytes(batches(takeout_of(person))[0])
    for path, advice in [
        (clinical, "Choose the whole export.zip"),
        (x.export_zip(tmp_path, clinical.read_text(), clinical.name), "Choose the whole export.zip"),
        (batch, "only one batch of a takeout"),
    ]:
        assert advice in upload(console, person, path).text
        with pytest.raises(CommandError, match=advice):
            call_command("import_health", path)


def test_the_delete_page_links_to_the_takeout(console, person):
    assert (
        f'href="/admin/people/{person.pk}/takeout/"' in console.get(f"/admin/people/{person.pk}/delete/").text
    )
