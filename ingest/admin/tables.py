"""Every table, with its columns and filters."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet

from ingest import models
from ingest.admin.rows import PAGE_SIZE, RowAdmin
from ingest.admin.samples import SampleAdmin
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


class DetailAdmin(RowAdmin):
    source_path, uuid_path = "sample__source", "sample__uuid"


class PointAdmin(RowAdmin):
    time_path = "time_us"

    def narrow(self, rows: QuerySet[Any], selection: Selection) -> QuerySet[Any]:
        """Stream by stream, so that even a date filter is a look-up in the points' one index."""
        stream = self.opts.get_field(self.columns[0])
        streams = self.admin_site.get_model_admin(stream.related_model).narrow(
            stream.related_model.objects.all(), selection
        )
        if not any(selection.values[name] for name in ("since", "until", "q")):
            # Each has a point, so these fill the page. PostgreSQL would walk past everyone else's points.
            key = selection.values["key"]
            older = streams if key is None else streams.filter(pk__lte=key)
            streams = list(older.order_by("-pk").values_list("pk", flat=True)[: PAGE_SIZE + 2])
        return rows.filter(**{f"{stream.name}__in": streams})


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
table(
    models.Tombstone,
    RowAdmin,
    "type start_us value source uuid",
    keys=("pk", "pk"),
    type_path="type",
    source_path="source",
    uuid_path="uuid",
)

table(models.Route, UndatedAdmin, "workout_uuid imported_by", uuid_path="workout_uuid")
table(models.Series, UndatedAdmin, "workout_uuid type", uuid_path="workout_uuid", type_path="type")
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
)

table(
    models.Aggregate,
    RowAdmin,
    "type start_us func interval_value interval_unit device_filter value unit",
    type_path="type",
)
table(
    models.RingDay, DatedAdmin, "date move_kcal move_goal_kcal exercise_min stand_hours move_mode imported_by"
)
table(models.ImportedRingDay, DatedAdmin, "date move_kcal exercise_min stand_hours imported_by")
table(models.DailyValue, DatedAdmin, "type date value origin", type_path="type")
table(models.DayCount, RowAdmin, "type start_us source samples", type_path="type", source_path="source")

table(
    models.SampleType, UndatedAdmin, "identifier kind unit synced_rows imported_rows aggregate_rows batches"
)
table(models.Source, UndatedAdmin, "name bundle_id imported")
table(models.Device, UndatedAdmin, "name source_version")
table(models.TimeContext, UndatedAdmin, "time_zone utc_offset_s source confidence tzdb_version")
table(models.MetadataKeys, UndatedAdmin, "keys")

table(
    models.Batch,
    LogAdmin,
    "received_us token device_id label reason wake_trigger accepted duplicates deleted duration_ms",
)
table(models.RefusedBatch, LogAdmin, "received_us status reason token address")
table(models.Import, CreatedAdmin, "created_at file_name state error")
table(models.Job, CreatedAdmin, "created_at kind state percent error")
