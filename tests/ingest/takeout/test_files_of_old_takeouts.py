"""Version 1.2 kept no holds for a posted takeout. Only a row's UUID said which export it first came in."""

from importlib import import_module
from types import SimpleNamespace
from uuid import UUID

from django.apps import apps
from django.db import connection

from ingest.days.files import Files
from ingest.models import HeldRange, Sample
from tests.support import factories
from tests.support.factories import MINUTE, T0

# The millisecond of an import and the number that it drew, as the UUIDs of its rows begin.
FIRST, SECOND = "0190a0000000" + "7abc8def01", "0190b0000000" + "7123845602"


def files_by_uuid(person):
    rows = Sample.objects.filter(person=person)
    files = Files(person.pk).of(dict(rows.values_list("pk", "imported_by")))
    return {bytes(uuid).hex(): files[pk] for pk, uuid in rows.values_list("pk", "uuid")}


def test_the_migration_finds_the_files_that_posting_the_takeout_finds_today(person, phone):
    uuids = [f"{start}{number:010x}" for number, start in enumerate([FIRST, FIRST, SECOND, FIRST])]
    for number, uuid in enumerate(uuids):
        phone.send(factories.quantity(5, T0 + number * MINUTE, uuid=str(UUID(uuid)), imported=True))
    as_posted = files_by_uuid(person)
    first, also_first, second, first_again = (as_posted[uuid] for uuid in uuids)
    assert first == also_first == first_again
    assert max(first) < min(second)

    HeldRange.objects.all().delete()
    assert len(set(files_by_uuid(person).values())) == 1
    module = import_module("ingest.migrations.0007_feed_and_form_of_a_sample")
    module.fill_files_of_takeouts(apps, SimpleNamespace(connection=connection))
    assert files_by_uuid(person) == as_posted
    assert HeldRange.objects.count() == 3
