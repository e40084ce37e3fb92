"""Entries that version 1.2 stored under their German or Spanish names move to the real types."""

from datetime import UTC, datetime
from uuid import UUID

import pytest

from ingest import catalog, feeds
from ingest.feeds import Form
from ingest.feeds.uuids import uuid_for
from ingest.importing import undo
from ingest.models import Deletion, Import, MedicationDose, Sample
from ingest.store.deletions import undeleting
from ingest.upgrades import repairs, translated
from ingest.upgrades.steps import STEPS
from pulshealth.server.job_worker import work_once
from tests.support import factories as f
from tests.support.alerts import ago, watch
from tests.support.bodies import export, values
from tests.support.clients import ndjson
from tests.support.state import assert_equals_rebuild, days, shown
from tests.support.takeouts import import_takeout, zipped
from tests.support.upgrades import repair_everything

pytestmark = pytest.mark.usefixtures("no_daily_backup")

FAINTING = f"{catalog.CATEGORY}Fainting"
NINE = f.T0 + 9 * f.HOUR


def old(name="Desmayo", word="Grave", value=4, start=NINE):
    """A row of version 1.2, as its takeout has it."""
    uuid = uuid_for(feeds.AUTO_EXPORT, Form.SAMPLE, (name, (start * 1000, start * 1000)))
    line = {"uuid": str(UUID(bytes=uuid)), "type": name, "kind": "category", "start": start, "end": start}
    line |= {"sourceName": "Salud", "delivery": 1718020000000000, "category": value, "imported": True}
    if word:
        line["metadata"] = {"Value": word}
    return line


def send(phone, name="Desmayo", word="Grave", start=NINE):
    time = datetime.fromtimestamp(start / 1000, UTC).isoformat()
    return export(phone, symptoms=[{"name": name, "severity": word, "start": time, "source": "Salud"}])


def load_old_takeout(person, *lines):
    run = import_takeout(person, zipped(ndjson(*lines, clientVersion="takeout 1.2.0")))
    work_once()
    return run


def take_back(run):
    undo.begin(run)
    undo.undo(run)


def listed():
    return sorted((row.type.identifier.removeprefix(catalog.CATEGORY), row.value) for row in shown())


def test_these_rows_have_the_uuids_that_version_1_2_gave():
    assert old()["uuid"] == "5e27da7a-0100-8de9-9101-10a368a3f54e"


def test_each_entry_gets_its_type_and_value(phone, person):
    phone.send(
        old(),
        old("Übelkeit", "Mittelschwer", 0),
        old("Cambios de Humor", "No Presente", 1),
        old("Tos", "", 0),
        old(catalog.FATIGUE, "Intenso", 0),
        old(f"{catalog.CATEGORY}Headache", "", 3),
        old("Mareo", "Regular", 0),
        old("Flujo Menstrual", "Pesado", 0),
        old("Hipo", "Leve", 2),
        old("Prueba de Embarazo", "Quizás", 0),
        f.Sample(type="Fiebre", kind="category", category=3, start=NINE, end=NINE),
    )
    for _ in range(2):
        translated.move_entries(person.pk)
        assert listed() == [
            ("Coughing", 0),
            ("Dizziness", 0),
            ("Fainting", 4),
            ("Fatigue", 4),
            ("Fiebre", 3),
            ("Headache", 3),
            ("Hipo", 2),
            ("MenstrualFlow", 4),
            ("MoodChanges", 1),
            ("Nausea", 3),
            ("Prueba de Embarazo", 0),
        ]
    assert {row.metadata["Value"] for row in shown() if row.metadata} == {"Regular", "Leve", "Quizás"}
    assert_equals_rebuild(person)


def test_readers_see_the_move(phone, person, reader, console):
    phone.send(old())
    page, cursor = f"/admin/people/{person.pk}/", reader.json("/v1/changes")["nextCursor"]
    assert "Desmayo" in console.get(page).text
    translated.move_entries(person.pk)
    assert "Desmayo" not in console.get(page).text
    assert [entry["identifier"] for entry in reader.json("/v1/catalog/types")["types"]] == [FAINTING]
    assert (days(person, "Desmayo"), days(person, FAINTING)) == ({}, {"2024-06-10": 1})
    changes = reader.json("/v1/changes", cursor=cursor)["changes"]
    assert {change["type"] for change in changes} == {"Desmayo", FAINTING}


def test_a_repair_that_was_interrupted_goes_on(phone, person, monkeypatch):
    phone.send(*(old(start=NINE + hours * f.HOUR) for hours in range(5)))
    monkeypatch.setattr(translated, "SLICE", 2)
    turns = [translated._read_again]
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(translated, "_read_again", lambda *arguments: turns.pop()(*arguments))
        translated.move_entries(person.pk)
    assert listed() == [("Desmayo", 4)] * 3 + [("Fainting", 4)] * 2
    translated.move_entries(person.pk)
    assert listed() == [("Fainting", 4)] * 5
    assert_equals_rebuild(person)


def test_sending_it_again_adds_nothing_and_may_correct_it(phone, person, reader):
    phone.send(old())
    repair_everything(person)
    assert send(phone) == send(phone, "Fainting", "Severe") == {"duplicates": 1}
    assert send(phone, word="Leve") == {"accepted": 1, "replaced": 1}
    assert values(reader, FAINTING) == [2]


def test_sending_it_again_before_the_repair_does_not_double_it(phone, person):
    phone.send(old())
    send(phone)
    assert listed() == [("Fainting", 4)]


def test_an_entry_that_came_in_several_languages_is_kept_once(phone, person):
    send(phone, "Fainting", "Severe")
    phone.send(old(), old("Ohnmacht", "Stark"))
    translated.move_entries(person.pk)
    assert (listed(), Sample.objects.count()) == ([("Fainting", 4)], 1)
    assert send(phone) == {"duplicates": 1}
    assert_equals_rebuild(person)


@pytest.mark.parametrize("keep_days", [30, 0])
def test_the_copy_of_what_the_phone_has_or_deleted_is_hidden(phone, person, settings, keep_days):
    settings.PULS_DELETED_KEEP_DAYS = keep_days
    deleted, kept = f.category("Fainting", 4, NINE), f.category("Fainting", 2, NINE + f.HOUR)
    phone.send(deleted, kept, old(), old(word="Leve", value=2, start=NINE + f.HOUR))
    phone.send(f.deletion(deleted))
    translated.move_entries(person.pk)
    assert listed() == [("Fainting", 2)]
    assert_equals_rebuild(person)


def test_a_deleted_entry_stays_deleted_and_is_restored_to_the_real_type(phone, person, monkeypatch):
    monkeypatch.setattr(translated, "SLICE", 1)
    lines = [old(), old(start=NINE + f.HOUR)]
    phone.send(*lines)
    phone.send(*map(f.deletion, lines))
    translated.move_entries(person.pk)
    assert (listed(), Deletion.objects.get().type.identifier) == ([], FAINTING)
    undeleting.restore(person.pk, Deletion.objects.all())
    assert listed() == [("Fainting", 4)] * 2
    assert_equals_rebuild(person)


def test_an_expired_deletion_goes_on_hiding_its_entry_but_not_what_was_shown(phone, person, settings):
    settings.PULS_DELETED_KEEP_DAYS = 0
    send(phone, "Fainting", "Mild", NINE + f.HOUR)
    lines = [old(), old(word="Leve", value=2, start=NINE + f.HOUR)]
    phone.send(*lines)
    phone.send(*map(f.deletion, lines))
    translated.move_entries(person.pk)
    send(phone)
    assert listed() == [("Fainting", 2)]
    assert_equals_rebuild(person)


def test_only_a_new_fainting_alerts(phone, person, channel, hook):
    yesterday = ago(days=1) // 1000 * 1000
    phone.send(old(start=yesterday))
    watch()
    repair_everything(person)
    watch()
    send(phone, start=yesterday)
    watch()
    assert hook.received == []
    send(phone, start=ago(hours=1))
    watch()
    assert [message["title"].endswith("Fainting") for message in hook.received] == [True]


@pytest.mark.parametrize(("name", "word"), [("Desmayo", "Grave"), ("Ohnmacht", "Stark")])
def test_a_fainting_that_is_sent_again_while_its_repair_waits_is_no_news(
    phone, person, channel, hook, name, word
):
    yesterday = ago(days=1) // 1000 * 1000
    phone.send(old(name, word, start=yesterday))
    watch()
    repairs.queue(person, STEPS)
    answer = send(phone, name, word, yesterday)
    watch()
    assert (hook.received, answer, listed()) == ([], {"duplicates": 1}, [("Fainting", 4)])
    send(phone, name, word, ago(hours=1))
    watch()
    repairs.upgrade(person.pk)
    watch()
    assert len(hook.received) == 1


def test_removing_what_the_sender_sent_removes_them(phone, person):
    phone.send(old())
    repair_everything(person)
    take_back(Import.objects.get(sender=feeds.AUTO_EXPORT.number))
    assert (Sample.objects.count(), days(person, FAINTING)) == (0, {})


def test_an_older_takeout_is_repaired_and_can_be_undone(person):
    runs = [load_old_takeout(person, old()) for _ in range(2)]
    for run in runs:
        assert listed() == [("Fainting", 4)]
        take_back(run)
    assert listed() == []


def test_an_entry_of_two_takeouts_stays_until_both_are_undone(person):
    runs = [load_old_takeout(person, old(name)) for name in ("Desmayo", "Ohnmacht")]
    for run in runs:
        assert listed() == [("Fainting", 4)]
        take_back(run)
    assert listed() == []


def test_an_entry_that_the_app_sent_outlasts_the_undo_of_a_takeout(phone, person):
    phone.send(old())
    take_back(load_old_takeout(person, old(FAINTING, "")))
    assert listed() == [("Fainting", 4)]


def test_statuses_of_doses_are_read_again(phone, person, reader):
    doses = [{"displayText": "Made-up pill", "status": "No Interactuado", "start": "2024-06-10T08:00:00Z"}]
    export(phone, medications=doses)
    MedicationDose.objects.update(status="noInteractuado")
    cursor = reader.json("/v1/changes")["nextCursor"]
    repair_everything(person)
    assert MedicationDose.objects.get().status == "notInteracted"
    assert [change["type"] for change in reader.json("/v1/changes", cursor=cursor)["changes"]] == [
        catalog.DOSES
    ]
    assert export(phone, medications=doses) == {"duplicates": 1}
