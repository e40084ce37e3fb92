from ingest.models.care import (
    ClinicalEntry,
    ClinicalHold,
    ClinicalRecord,
    DoseAuthor,
    LeftOutOfBests,
    Medicine,
    MedicinePlan,
    Note,
    TypedSample,
)
from ingest.models.deletions import Deletion, Overwritten, Tombstone
from ingest.models.derived import ChangedDay, DailyValue, DayCount, WorkoutFigures
from ingest.models.details import Detail, Ecg, HeartbeatSeries, MedicationDose, StateOfMind, Workout
from ingest.models.imports import HeldRange, Import, ImportedRingDay, TakeoutHold
from ingest.models.jobs import Job
from ingest.models.logs import Batch, RefusedBatch
from ingest.models.lookups import Device, MetadataKeys, SampleType, Source, TimeContext
from ingest.models.repairs import Repair
from ingest.models.samples import ON_THE_PHONE, SHOWN, Kind, Sample
from ingest.models.streams import Route, RoutePoint, Series, SeriesPoint
from ingest.models.summaries import Aggregate, RingDay
from ingest.models.table_choices import TableChoice

__all__ = [
    "ON_THE_PHONE",
    "SHOWN",
    "Aggregate",
    "Batch",
    "ChangedDay",
    "ClinicalEntry",
    "ClinicalHold",
    "ClinicalRecord",
    "DailyValue",
    "DayCount",
    "Deletion",
    "Detail",
    "Device",
    "DoseAuthor",
    "Ecg",
    "HeartbeatSeries",
    "HeldRange",
    "Import",
    "ImportedRingDay",
    "Job",
    "Kind",
    "LeftOutOfBests",
    "MedicationDose",
    "Medicine",
    "MedicinePlan",
    "MetadataKeys",
    "Note",
    "Overwritten",
    "RefusedBatch",
    "Repair",
    "RingDay",
    "Route",
    "RoutePoint",
    "Sample",
    "SampleType",
    "Series",
    "SeriesPoint",
    "Source",
    "StateOfMind",
    "TableChoice",
    "TakeoutHold",
    "TimeContext",
    "Tombstone",
    "TypedSample",
    "Workout",
    "WorkoutFigures",
]
