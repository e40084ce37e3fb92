from contextlib import suppress
from datetime import timedelta
from itertools import count
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError
from django.test import Client

from accounts.models import Person, Token
from database.locks import holding
from ingest import models
from ingest.files import slices
from ingest.files.apple import elements
from ingest.importing import uploads
from ingest.store import erase
from pulshealth.server import job_worker
from pulshealth.server.job_worker import work_once
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import Phone, Reader, ndjson
from tests.support.console import upload
from tests.support.state import days, row_counts

pytestmark = pytest.mark.usefixtures("no_daily_backup")


def test_a_new_zone_recalculates_the_days(console, person, phone):
    phone.send(f.quantity(5, f.T0 + f.HOUR))
    console.post(
        f"/admin/accounts/person/{person.pk}/change/", {"label": "Moved", "time_zone": "America/Lima"}
    )
    work_once()
    assert days(person) == {"2024-06-09": 5}


def test_deleting_a_person_needs_their_name_and_resumes_after_a_fault(
    console, person, phone, load, monkeypatch
):
    Phone(f.PersonFactory()).send(*f.one_of_everything())
    of_the_other = row_counts()
    phone.send(*f.one_of_everything())
    phone.post(b"refused")
    load(x.record(9), x.ring_day(1))
    path = f"/admin/people/{person.pk}/delete/"
    assert "<dt>Samples</dt><dd>9</dd>" in console.get(path).text
    assert "Nothing was deleted" in console.post(path, {"name": "yes"}).text
    assert console.post(path, {"name": str(person)}).status_code == 302
    assert "<progress" in console.get("/admin/").text

    def fail_once(*args, real=erase._delete_slice):
        if args[0] is models.RoutePoint:
            monkeypatch.undo()
            raise OperationalError
        return real(*args)

    monkeypatch.setattr(erase, "_delete_slice", fail_once)
    with pytest.raises(OperationalError):
        work_once()
    work_once()
    assert row_counts() == of_the_other
    assert not Person.objects.filter(pk=person.pk).exists()
    assert phone.post(ndjson()).status_code == 401
    assert Token.objects.get(pk=phone.token.pk).revoked_at


def test_an_upload_is_imported_removed_and_can_be_undone(console, person, tmp_path):
    path = x.export_zip(tmp_path, x.xml(x.record(5, f.T0)))
    report = upload(console, person, path, time_zone="America/Lima")["Location"]
    assert "<progress" in console.get(report).text
    work_once()
    assert "1 added, 0 already present, 0 skipped" in console.get(report).text
    assert days(person) == {"2024-06-09": 5}
    assert not list(uploads.folder().iterdir())
    console.post(report)
    work_once()
    assert days(person) == {}
    assert "undone" in console.get(report).text


def test_a_bad_upload_says_why(console, person, tmp_path):
    assert "no Apple Health export" in upload(console, person, x.export_zip(tmp_path, "<a/>")).text
    report = upload(console, person, x.export_zip(tmp_path, x.xml(x.record(5))[:-14]))["Location"]
    work_once()
    assert "cut short" in console.get(report).text
    assert not list(uploads.folder().iterdir())


def test_an_upload_needs_its_csrf_token(person, tmp_path):
    client = Client(enforce_csrf_checks=True)
    client.force_login(f.LoginFactory(is_superuser=True))
    assert upload(client, person, x.export_zip(tmp_path, x.xml())).status_code == 403


def test_a_job_that_keeps_failing_lets_the_others_run(person, phone, monkeypatch):
    def fail(job, progress):
        raise OperationalError

    monkeypatch.setitem(job_worker.WORK, "undo", fail)
    monkeypatch.setattr(job_worker, "time", SimpleNamespace(monotonic=count(1).__next__, time=lambda: 0))
    stuck, behind = (models.Job.objects.create(kind=kind, person=person) for kind in ("undo", "recut"))
    for _ in range(3):
        with suppress(OperationalError):
            work_once()
    assert dict(models.Job.objects.values_list("pk", "state")) == {stuck.pk: "running", behind.pk: "done"}


def test_an_upload_that_is_still_arriving_is_left_alone(db):
    (arriving := uploads.folder() / "tmpabc.upload.export").touch()
    uploads.sweep()
    assert arriving.exists()
    arriving.unlink()


def test_an_import_is_refused_during_a_restore(db, tmp_path):
    with holding("serving"), pytest.raises(CommandError, match="restore is in progress"):
        call_command("import_health", x.export_zip(tmp_path, x.xml(x.record(5))))
    assert not Person.objects.exists()


def test_a_person_being_deleted_is_out_of_reach_before_the_job_runs(person, phone, reader, settings):
    settings.PULS_TOKEN, named = "shared", {"X-User-ID": str(person.uuid)}
    phone.send(f.quantity(5))
    household = Reader()
    assert household.json("/v1/catalog/types", user=person.uuid)["types"]
    erase.begin(person)
    assert household.json("/v1/catalog/types", user=person.uuid)["types"] == []
    assert (phone.post(ndjson()).status_code, reader.get("/v1/profile").status_code) == (401, 401)
    assert Phone(secret="shared").post(ndjson(f.quantity(1)), named).status_code == 503


@pytest.mark.parametrize("kind", ["erase", "undo", "recut", "upgrade"])
def test_a_failed_job_is_retried(console, person, monkeypatch, kind):
    outcomes = [None, ValueError]

    def work(job, progress):
        if error := outcomes.pop():
            raise error

    monkeypatch.setitem(job_worker.WORK, kind, work)
    job = models.Job.objects.create(kind=kind, person=person)
    work_once()
    models.Job.objects.update(created_at=job.created_at - timedelta(30))
    assert "It will be tried again" in console.get("/admin/").text
    work_once()
    assert models.Job.objects.values_list("state", "error").get() == ("done", "")


def test_undo_stops_an_import_that_is_running(console, person, tmp_path, monkeypatch):
    monkeypatch.setattr(slices, "SLICE", 1)
    monkeypatch.setattr(elements, "BLOCK_BYTES", 50)
    monkeypatch.setattr(elements, "HEAD_BYTES", 200)
    path = x.export_zip(tmp_path, x.xml(*(x.record(1, f.T0 + n * f.MINUTE) for n in range(50))))
    report, most_stored = upload(console, person, path)["Location"], []

    def press_undo(done):
        most_stored.append(models.Sample.objects.count())
        if most_stored[-1] == 3:
            console.post(report)

    monkeypatch.setattr(job_worker, "_reporter", lambda job: press_undo)
    work_once()
    work_once()
    assert (max(most_stored), models.Sample.objects.count()) == (3, 0)
    assert "undone" in (page := console.get(report).text) and "ph-bad" not in page


def test_the_undo_page_warns_of_a_later_import_by_an_older_version(console, person, load):
    first, later = load(x.record(5)), load(x.record(5))
    path = f"/admin/people/{person.pk}/imports/{first.pk}/"
    assert "older version" not in console.get(path).text
    models.Import.objects.filter(pk=later.pk).update(holds_recorded=False)
    assert "older version" in console.get(path).text
