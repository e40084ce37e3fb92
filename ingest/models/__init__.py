from ingest.models.derived import ChangedDay, DailyValue, DayCount
from ingest.models.details import Detail, Ecg, HeartbeatSeries, MedicationDose, StateOfMind, Workout
from ingest.models.imports import HeldRange, Import, ImportedRingDay
from ingest.models.jobs import Job
from ingest.models.logs import Batch, RefusedBatch
from ingest.models.lookups import Device, MetadataKeys, SampleType, Source, TimeContext
from ingest.models.samples import Deletion, Kind, Sample, Tombstone
from ingest.models.streams import Route, RoutePoint, Series, SeriesPoint
from ingest.models.summaries import Aggregate, RingDay

__all__ = [
    "Aggregate",
    "Batch",
    "ChangedDay",
    "DailyValue",
    "DayCount",
    "Deletion",
    "Detail",
    "Device",
    "Ecg",
    "HeartbeatSeries",
    "HeldRange",
    "Import",
    "ImportedRingDay",
    "Job",
    "Kind",
    "MedicationDose",
    "MetadataKeys",
    "RefusedBatch",
    "RingDay",
    "Route",
    "RoutePoint",
    "Sample",
    "SampleType",
    "Series",
    "SeriesPoint",
    "Source",
    "StateOfMind",
    "TimeContext",
    "Tombstone",
    "Workout",
]
