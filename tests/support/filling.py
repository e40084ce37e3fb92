"""Gives a person a row in every table."""

from django.test import override_settings

from accounts.models import Token
from ingest import jobs
from ingest.care import doses
from ingest.models import LeftOutOfBests, Medicine, Note, TableChoice, TakeoutHold
from ingest.store.deliveries import store_by_hand
from productapi.queries import training
from pulshealth.console.health.reading_form import ReadingForm
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.clinical import import_records, lab
from tests.support.pillbox import list_medicine


def fill(person, word, tmp_path):
    phone = Phone(person)
    Token.objects.filter(person=person).update(label=f"{word} phone")
    phone.send(
        f.quantity(1, type=f"{word}Type"), *f.one_of_everything(f"{word} source"), deviceID=f"{word} device"
    )
    phone.send(f.bucket(4000, f.T0 - f.DAY))
    with override_settings(PULS_DELETED_KEEP_DAYS=0):
        phone.send(gone := f.quantity(2, type=f.WEIGHT), f.deletion(gone))
    phone.post(b"refused")
    form = ReadingForm(person, f.WEIGHT, {"value": "70", "time": "2024-06-10T08:00"})
    store_by_hand(person.pk, form.record() if form.is_valid() else [])
    Note.objects.create(person=person, first="2024-06-10", last="2024-06-10", text=f"{word} note")
    training.figures_of(person)
    LeftOutOfBests.objects.create(person=person, start_us=0, end_us=1)
    TableChoice.objects.create(person=person, header_key="a", choices={})
    Medicine.objects.create(person=person, key="a", name=f"{word} pill")
    key = list_medicine(person, f"{word} tablet", hours=())
    doses.log_as_needed(person.pk, key, "tap", "", f"{word} carer", None)
    import_records(person, tmp_path, lab(name=f"{word} test"))
    path = x.export_zip(tmp_path, x.xml(x.record(9, sourceName=word), x.ring_day(1, "2024-06-01")))
    run = x.import_path(person, path)
    TakeoutHold.objects.create(person=person, held_by=run, table="note", first_id=0, last_id=0)
    jobs.enqueue("undo", person, x.import_path(person, path.rename(tmp_path / f"{word}.zip")))
