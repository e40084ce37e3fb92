"""Repairs of what versions 1.0 and 1.1 stored. Each writes back what today's code would have stored."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import QuerySet

from ingest import catalog, feeds
from ingest.batch import Skipped
from ingest.catalog.units import usable
from ingest.feeds import Feed
from ingest.instants import DAY
from ingest.metadata import join_metadata
from ingest.models import Aggregate, Deletion, Ecg, MedicationDose, SampleType, Series, Workout
from ingest.models.fields import pack, unpack
from ingest.senders.auto_export.workouts import is_at_the_end
from ingest.senders.health_connect import sessions
from ingest.senders.records import Records
from ingest.store import samples, streams
from ingest.store.deletions import marking
from ingest.store.imports import takeout_holds
from ingest.store.types import convert_aggregates
from ingest.store.writing import writing
from ingest.verdicts import Verdict
from ingest.wire import ecg_words, lines
from ingest.wire.samples import NO_NAME, workout_detail
from ingest.wire.workouts import with_app_names

SLICE = 200


def _slices(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    keys = list(rows.values_list("pk", flat=True))
    for first in range(0, len(keys), SLICE):
        yield rows.filter(pk__in=keys[first : first + SLICE])


def read_workouts_again(person_id: int) -> None:
    """Read each workout's sport, distance and parts again from what was sent."""
    for rows in _slices(Workout.objects.filter(person=person_id).select_related("sample")):
        with writing(person_id) as write:
            for row in rows:
                totals = {"totalDistanceMeters": row.distance_m, "totalEnergyKcal": row.energy_kcal}
                line = {"activityType": row.activity_type, "duration": row.duration_s, **totals}
                workout = msgspec.convert(line | unpack(row.extras), lines.Workout)
                detail = workout_detail(with_app_names(workout) if row.sample.imported_by_id else workout)
                stored = row.activity_type, row.distance_m, unpack(row.extras).get("activities")
                parts = unpack(detail["extras"]).get("activities")
                if (detail["activity_type"], detail["distance_m"], parts) != stored:
                    Workout.objects.filter(pk=row.pk).update(**detail)
                    write.changes.add(row.sample.type_id, [row.start_us])


def read_ecg_words_again(person_id: int) -> None:
    """Read each imported ECG's result again from the file's own words, which are in its metadata."""
    imported = Ecg.objects.filter(person=person_id, sample__imported_by__isnull=False)
    for rows in _slices(imported):
        with writing(person_id) as write:
            write.changes.add(write.types[catalog.ECG].pk, rows.values_list("start_us", flat=True))
            for pk, keys, values in rows.values_list(
                "pk", "sample__metadata_keys__keys", "sample__metadata_values"
            ):
                match join_metadata(keys, values):
                    case {"Classification": str(verdict), "Symptoms": str(symptoms)}:
                        Ecg.objects.filter(pk=pk).update(
                            classification=ecg_words.classification(verdict),
                            symptoms_status=ecg_words.symptoms_status(symptoms),
                        )


def convert_units(person_id: int) -> None:
    """Convert aggregates to their type's unit. Only they kept the unit that they arrived in."""
    for identifier in list(SampleType.objects.filter(person=person_id).values_list("identifier", flat=True)):
        with writing(person_id) as write:
            sample_type = write.types[identifier]
            sample_type.unit = usable(sample_type.unit)
            aggregates = Aggregate.objects.filter(type=sample_type)
            for unit in set(aggregates.values_list("unit", flat=True).distinct()):
                if usable(unit) != unit:
                    aggregates.filter(unit=unit).update(unit=None)
            convert_aggregates(sample_type)
            write.changes.add(sample_type.pk, aggregates.values_list("start_us", flat=True))


def mark_large_deletions(person_id: int) -> None:
    """Mark the large deletions, which hide no copies."""
    unmarked = Deletion.objects.filter(person=person_id, large=False, unexplained__gt=0).order_by(
        "-deleted_us"
    )
    for pk, instant in list(unmarked.values_list("pk", "deleted_us")):
        with writing(person_id) as write:
            if unmarked.filter(pk=pk).exists():
                marking.mark_large(write, instant)


def clear_placeholder_names(person_id: int) -> None:
    """Clear a medicine's name where the phone sent only a placeholder."""
    for rows in _slices(MedicationDose.objects.filter(person=person_id, medication__startswith=NO_NAME)):
        with writing(person_id) as write:
            write.changes.add(write.types[catalog.DOSES].pk, rows.values_list("start_us", flat=True))
            rows.update(medication=None)


def remove_recoveries(person_id: int) -> None:
    """Remove the heart rates of Health Auto Export's workouts where they are those of the recovery."""
    for rows in _slices(_sent_workouts(person_id, feeds.AUTO_EXPORT)):
        with writing(person_id) as write:
            for row in rows:
                series = Series.objects.filter(person=person_id, workout_uuid=row.sample.uuid).first()
                if series and is_at_the_end(series.first_us or 0, (row.start_us, row.sample.end_us)):
                    extras = unpack(row.extras)
                    extras.get("statisticsDetail", {}).pop(catalog.HEART_RATE, None)
                    Workout.objects.filter(pk=row.pk).update(extras=pack(extras))
                    streams.remove_by_id("series", [series.pk])
                    write.changes.add(row.sample.type_id, [row.start_us])


def add_android_distances(person_id: int) -> None:
    """Add the distance of each of Health Connect's workouts under its own sport."""
    rides = _sent_workouts(person_id, feeds.HEALTH_CONNECT).filter(activity_type__in=catalog.SPORT_DISTANCES)
    for rows in _slices(rides.filter(sample__verdict__lte=Verdict.COPY)):
        with writing(person_id) as write:
            records = Records(feeds.HEALTH_CONNECT, write.person.zone, Skipped())
            for row in rows:
                span, app = (row.start_us, row.sample.end_us), row.sample.source.name or ""
                distance = sessions.distance(records, row.activity_type, span, row.distance_m, app, {})
                uuids = [sample.uuid for sample in distance]
                if not samples.find(write, uuids):
                    samples.add(write, distance, row.sample.imported_by_id)
                    added = samples.find(write, uuids)
                    takeout_holds.hold_alike(person_id, row.pk, [sample.id for sample in added])
                write.sport_days.add(row.start_us // DAY)


def _sent_workouts(person_id: int, feed: Feed) -> QuerySet[Workout]:
    return Workout.objects.filter(person=person_id, sample__imported_by__sender=feed.number).select_related(
        "sample"
    )
