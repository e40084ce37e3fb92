"""Ways to look at what is stored."""

import time

from django.apps import apps

from ingest.models import SHOWN, DailyValue, DayCount, Repair, Sample, SampleType
from ingest.store import rebuild
from tests.support.factories import STEPS


def days(person, type=STEPS):
    found = DailyValue.objects.filter(person=person, type__identifier=type)
    return {str(day.date): day.value for day in found}


def shown():
    return Sample.objects.filter(SHOWN)


def derived(person):
    counts = [f"{o}_{part}" for o in ("synced", "shown", "aggregate") for part in ("rows", "first", "last")]
    return (
        set(
            DailyValue.objects.filter(person=person).values_list(
                "type", "date", "value", "low", "high", "origin"
            )
        ),
        set(
            DayCount.objects.filter(person=person).values_list(
                "type", "source", "start_us", "feed", "samples", "hidden"
            )
        ),
        set(SampleType.objects.filter(person=person).values_list("id", *counts)),
    )


def assert_equals_rebuild(person):
    before = derived(person)
    DailyValue.objects.filter(person=person).update(value=-1)
    DayCount.objects.filter(person=person).delete()
    SampleType.objects.filter(person=person).update(synced_rows=7, shown_first=1, aggregate_last=1)
    rebuild.recount(person.pk)
    rebuild.recalculate_days(person.pk)
    assert derived(person) == before


def row_counts():
    """By table, without the rows that even an empty store has."""
    counts = {model.__name__: model.objects.count() for model in apps.get_app_config("ingest").get_models()}
    counts["Repair"] = Repair.objects.exclude(person=None).count()
    return {name: count for name, count in counts.items() if count}


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return result


def wait_for_jobs(server):
    eventually(lambda: not server.query("SELECT 1 FROM ingest_job WHERE state <> 'done'"))
