"""A takeout is loaded as a file. A posted batch cannot do what that does."""

import io
import json
import zipfile

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Person
from ingest import feeds
from ingest.care.medicines import name_medicine
from ingest.care.notes import save_note
from ingest.feeds import Form
from ingest.feeds.uuids import uuid_for
from ingest.files.errors import BadExport
from ingest.files.takeout import parser
from ingest.importing import runner, undo
from ingest.models import ClinicalRecord, Deletion, Import, Medicine, Note, RoutePoint, Sample
from ingest.models.fields import uuid_text
from ingest.store.deletions import undeleting
from ingest.takeout import archive
from ingest.upgrades.steps import STEPS
from pulshealth.alerts import conditions
from pulshealth.server.job_worker import work_once
from tests.support import exports
from tests.support import factories as f
from tests.support.clients import Phone, Reader, ndjson
from tests.support.clinical import import_records, lab
from tests.support.console import logged_in, upload, words
from tests.support.exports import outcome
from tests.support.pinned import SECOND
from tests.support.routes import answers
from tests.support.state import assert_equals_rebuild, days, row_counts, shown
from tests.support.takeouts import import_takeout, post_all, takeout_of, zipped

pytestmark = pytest.mark.usefixtures("no_daily_backup")

LAB = json.dumps(lab())
CARE_RECORD = {
    "notes": [[f.new_uuid(), "2024-06-01", "2024-06-01", "Stop the warfarin", "admin"]],
    "medicines": [["a" * 32, "Vitamin", ""]],
    "resources": [["Made-up clinic", "admin", "A" * 22 + "==", len(LAB), 0, LAB]],
}
IGNORED = "a phone may not add notes"
# Look-ups and logs, which hold no readings.
KEPT_AFTER_UNDO = {"ChangedDay", "Device", "Import", "MetadataKeys", "SampleType", "TimeContext"}
# The job worker removes these once their workout is gone.
KEPT_AFTER_UNDO.add("WorkoutFigures")


def care_rows():
    return [model.objects.count() for model in (Note, Medicine, ClinicalRecord)]


def choices(person):
    person.refresh_from_db()
    return person.source_order, person.sources_left_out


def health_rows():
    return {name: count for name, count in row_counts().items() if name not in KEPT_AFTER_UNDO}


@pytest.fixture
def everything(person, phone, load, tmp_path):
    """A takeout with every kind of row, and the lines that the phone sent."""
    lines = f.one_of_everything()
    typed = f.quantity(80, type=f.WEIGHT, imported=True)
    typed["uuid"] = uuid_text(uuid_for(feeds.BY_HAND, Form.SAMPLE, 1))
    phone.send(f.quantity(9, f.T0 + f.HOUR, sourceName="Cuff"), *lines, timeZoneID="Asia/Tokyo")
    import_takeout(person, zipped(ndjson(typed, careRecord=CARE_RECORD, sourcesLeftOut=["Cuff"])))
    load(exports.record(3, 0), exports.ring_day(2, "2024-06-09"))
    import_records(person, tmp_path, lab("2", value=5))
    return takeout_of(person), lines


@pytest.mark.parametrize(
    "header",
    [
        {"careRecord": CARE_RECORD},
        {"careRecord": {"notes": [["broken\0"]]}},
        {"careRecord": 7},
        {"sourcesLeftOut": ["Cuff"]},
        {"sourceOrder": ["Cuff"]},
    ],
)
def test_a_batch_stores_its_samples_and_nothing_else(header, person, phone, console):
    assert phone.send(f.quantity(5, sourceName="Cuff"), **header) == {"accepted": 1}
    assert (days(person), care_rows(), choices(person)) == ({"2024-06-10": 5}, [0, 0, 0], ([], []))
    assert IGNORED in words(console.get("/admin/", follow=True))


def test_a_batch_cannot_pass_a_reading_off_as_typed_in_the_console(phone):
    line = f.quantity(80, type=f.WEIGHT, imported=True)
    line["uuid"] = uuid_text(uuid_for(feeds.BY_HAND, Form.SAMPLE, 1))
    assert [phone.send(line), phone.send(line)] == [{"accepted": 1}, {"duplicates": 1}]
    sample = Sample.objects.get()
    assert sample.feed == sample.imported_by.sender == feeds.READINGS.number


def test_the_notice_is_for_the_console_and_ends_with_the_import(everything, person, console):
    def notices():
        return [notice for notice in conditions.of_person(other) if IGNORED in notice.text]

    content, _ = everything
    phone = Phone(other := f.PersonFactory())
    phone.send(sourceOrder=[], sourcesLeftOut=[], careRecord=None)
    assert notices() == []
    post_all(phone, content)
    (notice,) = notices()
    assert (notice.rule, notice.link) == ("", f"/admin/people/{other.pk}/import/")
    console.post("/admin/dismiss/", {"key": notice.key})
    assert IGNORED not in words(console.get("/admin/", follow=True))
    import_takeout(other, content)
    assert notices() == []
    assert (choices(other), Note.objects.filter(person=other).count()) == (([], ["Cuff"]), 1)
    assert shown().filter(person=other).count() == shown().filter(person=person).count()


@pytest.mark.parametrize("in_two_processes", [False, True])
def test_all_is_loaded_once_and_undo_removes_it(in_two_processes, everything, person, reader, monkeypatch):
    if in_two_processes:
        monkeypatch.setattr(runner, "PARALLEL_BYTES", 0)
    content, lines = everything
    before, other = health_rows(), f.PersonFactory()
    first = import_takeout(other, content)
    loaded, moved = health_rows(), answers(Reader(other), lines)
    for path, text in answers(reader, lines).items():
        assert moved[path].replace(str(other.uuid), str(person.uuid)) == text, path
    assert (outcome(first)["Notes"], outcome(first)["Clinical Records"]) == ((1, 0, 0), (2, 0, 0))

    second = import_takeout(other, content)
    assert {line["added"] for line in second.report} == {0}
    undo.undo(first)
    assert answers(Reader(other), lines) == moved
    assert choices(other) == ([], ["Cuff"]) and health_rows()["Note"] == loaded["Note"] == 2
    undo.undo(second)
    assert health_rows() == before
    assert choices(other) == ([], []) and (other.name, other.birth_us) == (None, None)


def test_undo_leaves_what_was_there_before(everything, person, reader):
    content, lines = everything
    Note.objects.update(text="Changed since")
    before = answers(reader, lines), health_rows()
    undo.undo(import_takeout(person, content))
    assert (answers(reader, lines), health_rows()) == before
    assert (choices(person), Note.objects.get().text) == (([], ["Cuff"]), "Changed since")


def test_undo_leaves_what_the_phone_has_sent_since(person, phone, reader):
    lines = f.one_of_everything()
    phone.send(f.quantity(1000, f.T0 - 9 * f.DAY), *lines)
    run = import_takeout(other := f.PersonFactory(), takeout_of(person))
    only_synced = f.PersonFactory()
    for receiver in (other, only_synced):
        Phone(receiver).send(*lines)
    undo.undo(run)
    left = answers(Reader(other), lines)
    for path, text in answers(Reader(only_synced), lines).items():
        assert left[path].replace(str(other.uuid), str(only_synced.uuid)) == text, path
    assert_equals_rebuild(other)


def test_undo_leaves_what_somebody_has_edited_since(person):
    run = import_takeout(person, zipped(ndjson(careRecord=CARE_RECORD)))
    name_medicine(person.pk, "a" * 32, "Warfarin")
    save_note(Note.objects.get())
    undo.undo(run)
    assert care_rows() == [1, 1, 0]


def test_undo_removes_what_was_corrected_in_an_old_takeout(person):
    run = import_takeout(person, (SECOND / "takeout.zip").read_bytes())
    work_once()
    assert days(person, f"{f.Q}DistanceCycling") == {"2024-06-23": 20_000}
    undo.undo(run)
    assert health_rows() == {"Job": 1, "Repair": len(STEPS)}


def test_undo_counts_a_source_again(person, phone):
    phone.send(f.quantity(5, sourceName="Cuff"))
    run = import_takeout(person, zipped(ndjson(sourcesLeftOut=["Cuff"])))
    assert days(person) == {}
    undo.undo(run)
    work_once()
    assert days(person) == {"2024-06-10": 5}


def test_a_total_follows_the_newest_takeout_but_the_phones_own_stays(person, phone):
    def load_total(value, written):
        import_takeout(person, zipped(ndjson(f.bucket(value), exportedAt=f.T0 + written)))
        return days(person)["2024-06-10"]

    assert [load_total(10, 2), load_total(5, 1), load_total(20, 3)] == [10, 10, 20]
    phone.send(f.bucket(30))
    assert load_total(40, 4) == 30


def test_what_the_phone_has_deleted_stays_deleted(person, phone):
    phone.send(line := f.quantity(5))
    content = takeout_of(person)
    phone.send(f.deletion(line))
    run = import_takeout(person, content)
    assert (days(person), outcome(run)["Steps"]) == ({}, (0, 0, 1))


@pytest.mark.parametrize(("is_admin", "author"), [(True, "admin"), (False, "unverified author “admin”")])
def test_only_an_admins_import_keeps_the_names_of_authors(is_admin, author, person, tmp_path):
    person.login = f.LoginFactory(is_superuser=is_admin)
    person.save()
    (path := tmp_path / "export.zip").write_bytes(
        zipped(ndjson(careRecord=CARE_RECORD, timeZoneID="Asia/Tokyo"))
    )
    browser = logged_in(person.login)
    report = upload(browser, person, path, time_zone="Europe/Paris")["Location"]
    work_once()
    assert "3 added, 0 already present, 0 skipped" in words(browser.get(report))
    for model in (Note, ClinicalRecord):
        assert list(model.objects.values_list("author", "login")) == [(author, None)]
    assert Person.objects.get().zone == "Asia/Tokyo"
    browser.post(report)
    work_once()
    assert "3 rows were removed" in words(browser.get(report)) and care_rows() == [0, 0, 0]


@pytest.mark.parametrize("folder", ["takeout/", "takeout\\", None])
def test_it_may_be_unpacked_or_zipped_again(folder, person, phone, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(archive, "BATCH_LINES", 1)
    phone.send(f.quantity(5), f.quantity(7, f.T0 + f.HOUR))
    original, path = zipfile.ZipFile(io.BytesIO(takeout_of(person))), tmp_path / "again"
    if folder is None:
        original.extractall(path)
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as again:
            for name in reversed(original.namelist()):
                again.writestr(folder + name, original.read(name))
                again.writestr(f"__MACOSX/takeout/._{name}", b"\0\5\26\7")
    call_command("import_health", path, user=(other := f.PersonFactory()).uuid)
    assert days(other) == {"2024-06-10": 12} and "2 added" in capsys.readouterr().out


def test_an_empty_takeout_loads(person):
    assert import_takeout(person, takeout_of(person)).state == Import.State.FINISHED


def test_a_missing_batch_is_refused_before_anything_is_stored(person, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "takeout.zip", "w") as partial:
        partial.writestr("0000002.ndjson.gz", b"")
    with pytest.raises(CommandError, match=r"lacks 0000001\.ndjson\.gz.* Nothing was stored"):
        call_command("import_health", path)


@pytest.mark.parametrize(
    ("second", "problem"),
    [
        (b"{", "0000002.ndjson.gz is damaged"),
        (b"", "0000002.ndjson.gz is damaged"),
        (ndjson(careRecord={"notes": [[f.new_uuid(), "2024-06-01", "2024-06-01", "a\0", ""]]}), "holds NUL"),
        (ndjson(careRecord={"resources": [["", None, "", 9, 0, "{"]]}), "ends in the middle"),
        (ndjson(careRecord={"resources": [["", None, "", 9, 8, "}"]]}), "is missing"),
        (ndjson(padding="x" * 20_000), "unpacks to over"),
    ],
    ids=range(6),
)
def test_damage_stops_the_import_after_whole_batches(second, problem, person, monkeypatch):
    monkeypatch.setattr(parser, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(BadExport, match=problem):
        import_takeout(person, zipped(ndjson(f.quantity(5)), second))
    assert (days(person), care_rows()) == ({"2024-06-10": 5}, [0, 0, 0])
    undo.undo(Import.objects.get())
    assert days(person) == {}


def test_the_birth_date_of_a_takeout_is_read_in_the_persons_zone(person, phone, tmp_path, capsys):
    phone.send({"profile": {"dateOfBirth": f.ms("1990-01-15", "Asia/Tokyo")}}, timeZoneID="Asia/Tokyo")
    (path := tmp_path / "takeout.zip").write_bytes(takeout_of(person))
    call_command("import_health", path)
    assert "birth date" not in capsys.readouterr().err


def test_undo_does_not_forget_what_the_phone_has_deleted(person, phone, reader):
    fall, run = f.quantity(1, type=f"{f.Q}NumberOfTimesFallen"), f.workout()
    content = zipped(ndjson(fall, f.quantity(7), run, f.route(run, f.T0 + 8 * f.HOUR)))
    first = import_takeout(person, content)
    phone.send(f.deletion(fall), f.deletion(run))
    undo.undo(first)
    assert [deletion.missing for deletion in Deletion.objects.all()] == [1, 1]
    import_takeout(person, content)
    assert list(shown().values_list("value", flat=True)) == [7]
    undeleting.restore(person.pk, Deletion.objects.all())
    assert shown().count() == 3 and RoutePoint.objects.count() == 1
    assert_equals_rebuild(person)
