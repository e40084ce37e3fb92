"""Makes a person's counts and daily values anew from their rows, in slices."""

from accounts.db.bulk import execute, select
from accounts.models import Person
from ingest import catalog
from ingest.days.refresh import days_with_rows
from ingest.instants import BEFORE_ALL, DAY
from ingest.models import Aggregate, Sample, SampleType
from ingest.progress import Progress, unwatched
from ingest.store import rings
from ingest.store.writing import count_anew, writing

SLICE_DAYS = 30


def recut(person_id: int, progress: Progress = unwatched) -> None:
    """Cut every day in the person's zone. If the zone changes meanwhile, the days stay marked as mixed."""
    with writing(person_id) as write:
        zone = write.person.zone
        Person.objects.filter(pk=person_id).update(days_zone="")
    types = list(SampleType.objects.filter(person=person_id))
    for number, kept in enumerate(types):
        days = (
            sorted(days_with_rows(kept, zone)) if kept.daily or kept.identifier in catalog.entries() else []
        )
        for position in range(0, len(days), SLICE_DAYS):
            with writing(person_id) as write:
                if write.person.zone != zone:
                    return
                write.types.load_ids([kept.pk])
                write.days[kept.pk].update(days[position : position + SLICE_DAYS])
            progress((number + position / len(days)) / len(types))
    with writing(person_id) as write:
        if write.person.zone == zone:
            write.person.days_zone = zone
            write.person.save(update_fields=["days_zone"])


def recount(person_id: int) -> None:
    """One transaction a type."""
    for type_id, identifier in SampleType.objects.filter(person=person_id).values_list("id", "identifier"):
        with writing(person_id) as write:
            kept = write.types[identifier]
            samples = Sample.objects.filter(type=type_id)
            for origin, rows in (
                ("synced", samples.filter(imported_by=None)),
                ("imported", samples.exclude(imported_by=None)),
                ("aggregate", Aggregate.objects.filter(type=type_id)),
            ):
                count_anew(kept, origin, rows)
            if identifier == catalog.RINGS:
                rings.recount(write)
            execute("DELETE FROM ingest_daycount WHERE type_id = %s", [type_id])
            for start, source_id, count in select(_DAY_COUNTS, [type_id]):
                write.day_counts[type_id, start, source_id] = count


# Division rounds toward zero on both engines, so instants are first shifted by whole days to be positive.
_DAY_COUNTS = f"""SELECT (start_us + {-BEFORE_ALL}) / {DAY} * {DAY} - {-BEFORE_ALL}, source_id, COUNT(*)
    FROM ingest_sample WHERE type_id = %s GROUP BY 1, 2"""
