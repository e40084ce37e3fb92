"""Every table, with its columns and filters."""

from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery

from ingest import models
from ingest.admin.rows import PAGE_SIZE, RowAdmin
from ingest.admin.samples import BySampleAdmin, SampleAdmin
from ingest.admin.selection import Selection
from ingest.instants import MAX_MS, to_datetime


class UndatedAdmin(RowAdmin):
    keys = ("pk", "pk")
    time_path: str | None = None


class DatedAdmin(RowAdmin):
    keys = ("date", "pk")
    time_path = "date"


class CreatedAdmin(UndatedAdmin):
    time_path = "created_at"

    def in_span(self, start: int, end: int) -> Q:
        first, last = (to_datetime(min(max(edge, 0), MAX_MS * 1000)) for edge in (start, end - 1))
        return Q(created_at__range=(first, last))


class LogAdmin(RowAdmin):
    keys = ("received_us", "pk")
    time_path, uuid_path = "received_us", "uuid"


class DetailAdmin(BySampleAdmin):
    source_path, uuid_path = "sample__source", "sample__uuid"


class StreamAdmin(UndatedAdmin):
    time_path, uuid_path = "first_us", "workout_uuid"

    def in_span(self, start: int, end: int) -> Q:
        return Q(first_us__lt=end, last_us__gte=start)


class PointAdmin(RowAdmin):
    time_path = "time_us"

    def narrow(self, rows: QuerySet[Any], selection: Selection) -> QuerySet[Any]:
        """Look only in the newest streams that have a matching point, since points are indexed by stream."""
        link = self.opts.get_field(self.columns[0])
        streams = self.admin_site.get_model_admin(link.related_model).matching(selection)
        if selection.values["key"] is not None:
            streams = streams.filter(pk__lte=selection.values["key"])
        # A subquery instead of Exists, which PostgreSQL may turn into a scan of all points.
        point = rows.filter(self.in_span(*selection.span), **{link.name: OuterRef("pk")}).values("time_us")
        shown = streams.alias(point=Subquery(point.order_by("time_us")[:1])).filter(point__isnull=False)
        newest = shown.order_by("-pk").values_list("pk", flat=True)[: PAGE_SIZE + 2]
        return rows.filter(**{f"{link.name}__in": list(newest)})


def table(model: Any, base: type[RowAdmin], columns: str, **options: Any) -> None:
    admin.site.register(model, base, columns=columns.split(), **options)


admin.site.register(models.Sample, SampleAdmin)
table(
    models.Workout,
    DetailAdmin,
    "start_us activity_type duration_s distance_m energy_kcal sample",
    drawn_by="admin:workout",
)
table(
    models.Ecg,
    DetailAdmin,
    "start_us classification average_heart_rate symptoms_status points sample",
    drawn_by="admin:ecg",
)
table(models.HeartbeatSeries, DetailAdmin, "start_us beats sample")
table(models.StateOfMind, DetailAdmin, "start_us kind valence labels associations sample")
table(models.MedicationDose, DetailAdmin, "start_us medication status dose_quantity dose_unit sample")
table(models.Tombstone, RowAdmin, "type start_us end_us", keys=("pk", "pk"), type_path="type")
table(
    models.Overwritten, RowAdmin, "type start_us overwritten_us values", keys=("pk", "pk"), type_path="type"
)

table(models.Route, StreamAdmin, "workout_uuid first_us last_us imported_by")
table(models.Series, StreamAdmin, "workout_uuid type first_us last_us imported_by", type_path="type")
table(
    models.RoutePoint,
    PointAdmin,
    "route time_us latitude longitude altitude speed",
    keys=("route_id", "time_us"),
    person_path="route__person",
    uuid_path="route__workout_uuid",
)
table(
    models.SeriesPoint,
    PointAdmin,
    "series time_us value",
    keys=("series_id", "time_us"),
    person_path="series__person",
    uuid_path="series__workout_uuid",
    type_path="series__type",
    also_related=["series__type"],
)

table(
    models.Aggregate,
    RowAdmin,
    "type start_us func interval_value interval_unit device_filter value",
    type_path="type",
)
table(
    models.RingDay, DatedAdmin, "date move_kcal move_goal_kcal exercise_min stand_hours move_mode imported_by"
)
table(models.ImportedRingDay, DatedAdmin, "date move_kcal exercise_min stand_hours imported_by")
table(models.DailyValue, DatedAdmin, "type date value low high origin", type_path="type")
table(models.ChangedDay, UndatedAdmin, "type start_us version", type_path="type")
table(
    models.DayCount,
    RowAdmin,
    "type start_us source feed samples hidden",
    type_path="type",
    source_path="source",
)

table(models.SampleType, UndatedAdmin, "identifier kind unit synced_rows shown_rows aggregate_rows batches")
table(models.Source, UndatedAdmin, "name bundle_id imported")
table(models.Device, UndatedAdmin, "name source_version")
table(models.TimeContext, UndatedAdmin, "time_zone utc_offset_s source confidence tzdb_version")
table(models.MetadataKeys, UndatedAdmin, "keys")

table(
    models.Batch,
    LogAdmin,
    "received_us token device_id label reason wake_trigger accepted duplicates deleted skipped duration_ms",
)
table(models.RefusedBatch, LogAdmin, "received_us status reason token address")
table(models.Import, CreatedAdmin, "created_at file_name state error")
table(models.Deletion, UndatedAdmin, "deleted_us type token samples missing restored large", type_path="type")
table(models.HeldRange, UndatedAdmin, "held_by table first_id last_id")
table(models.TableChoice, UndatedAdmin, "header_key")
table(models.TakeoutHold, UndatedAdmin, "held_by table first_id last_id")
table(models.Job, CreatedAdmin, "created_at kind state percent error")

table(models.Note, UndatedAdmin, "first last text author")
table(models.TypedSample, UndatedAdmin, "uuid login")
table(models.Medicine, UndatedAdmin, "key name joined_to course_ends")
table(models.MedicinePlan, UndatedAdmin, "name strength amount form since_us is_stopped author")
table(models.DoseAuthor, UndatedAdmin, "uuid author")
table(models.ClinicalRecord, UndatedAdmin, "source is_typed is_current author")
table(models.ClinicalHold, UndatedAdmin, "held_by")
table(models.ClinicalEntry, UndatedAdmin, "kind name time value text unit")
table(models.LeftOutOfBests, UndatedAdmin, "start_us end_us")
table(models.WorkoutFigures, UndatedAdmin, "version figures")
