"""Recalculates a person's counts and daily values from their rows, in slices."""

from django.db.models import Count, F

from accounts.models import Person
from ingest import catalog
from ingest.days.refresh import days_with_rows
from ingest.instants import BEFORE_ALL, DAY
from ingest.models import Aggregate, DayCount, Sample, SampleType
from ingest.progress import Progress, ignore_progress
from ingest.store import rings
from ingest.store.writing import recount_rows, writing

SLICE_DAYS = 30
# Division rounds toward zero on both engines, so instants are first shifted by whole days to be positive.
_UTC_DAY = (F("start_us") - BEFORE_ALL) / DAY * DAY + BEFORE_ALL


def recalculate_days(person_id: int, progress: Progress = ignore_progress) -> None:
    """Recalculate all daily values. If the zone changes meanwhile, stop and leave them to the next job."""
    with writing(person_id) as write:
        zone = write.person.zone
        Person.objects.filter(pk=person_id).update(days_zone="")
    types = list(SampleType.objects.filter(person=person_id))
    for number, sample_type in enumerate(types):
        with writing(person_id) as write:
            # Loading a type gives it the rule that this version has for it.
            has_rule = write.types[sample_type.identifier].daily
        days = sorted(days_with_rows(sample_type, zone)) if has_rule else []
        for position in range(0, len(days), SLICE_DAYS):
            with writing(person_id) as write:
                if write.person.zone != zone:
                    return
                write.types.load_ids([sample_type.pk])
                write.days[sample_type.pk].update(days[position : position + SLICE_DAYS])
            progress((number + position / len(days)) / len(types))
    with writing(person_id) as write:
        if write.person.zone == zone:
            write.person.days_zone = zone
            write.person.save(update_fields=["days_zone"])


def recount(person_id: int) -> None:
    """Recalculate each type's row counts and day counts, in one transaction per type."""
    for type_id, identifier in SampleType.objects.filter(person=person_id).values_list("id", "identifier"):
        with writing(person_id) as write:
            sample_type = write.types[identifier]
            samples = Sample.objects.filter(type=type_id)
            for origin, rows in (
                ("synced", samples.filter(imported_by=None)),
                ("imported", samples.exclude(imported_by=None)),
                ("aggregate", Aggregate.objects.filter(type=type_id)),
            ):
                recount_rows(sample_type, origin, rows)
            sample_type.restored_rows = samples.filter(restored=True).count()
            if identifier == catalog.RINGS:
                rings.recount(write)
            DayCount.objects.filter(type=type_id).delete()
            for start, source_id, count in samples.values_list(_UTC_DAY, "source").annotate(rows=Count("*")):
                write.day_counts[type_id, start, source_id] = count
