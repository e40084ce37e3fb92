"""The shape of each line of protocol v1. Unknown fields are ignored."""

from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, field

from ingest.instants import MAX_MS, MIN_MS

Ms = Annotated[float, Meta(ge=MIN_MS, le=MAX_MS)]
Count = Annotated[int, Meta(ge=0)]
Name = Annotated[str, Meta(min_length=1)]
Metadata = dict[str, Any]
Func = Literal["sum", "average", "min", "max", "mostRecent", "duration"]
IntervalUnit = Literal["minute", "hour", "day", "week", "month"]
DeviceFilter = Literal["all", "watch", "iphone"]


class Line(Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class Version(Line):
    schema_version: Any = None


class Header(Line, kw_only=True):
    schema_version: int | None = None
    client_version: str | None = None
    batch_id: str = field(name="batchID")
    device_id: str = field(name="deviceID")
    time_zone_id: Annotated[str, Meta(max_length=100)] | None = field(default=None, name="timeZoneID")
    type: Name
    reason: Literal["backfill", "incremental", "manual", "reconciliation"]
    exported_at: Ms
    sample_count: Count | None = None
    deletion_count: Count | None = None
    route_count: Count | None = None
    series_count: Count | None = None
    aggregate_count: Count | None = None
    activity_summary_count: Count | None = None
    profile_count: Count | None = None
    # Our own additions, in a takeout. They stay unread here, since a device token may not store them.
    source_order: Raw = Raw()
    sources_left_out: Raw = Raw()
    care_record: Raw = Raw()


class Context(Struct, rename="camel", omit_defaults=True, gc=False, frozen=True, cache_hash=True):
    time_zone_id: str = field(name="timeZoneID")
    utc_offset_seconds: Annotated[int, Meta(ge=-(2**31), lt=2**31)]
    source: str
    confidence: str
    tzdb_version: str | None = None


class Statistics(Line):
    min: float | None = None
    avg: float | None = None
    max: float | None = None
    sum: float | None = None


class Event(Line):
    type: str
    start: Ms
    end: Ms | None = None
    start_context: Context | None = None
    end_context: Context | None = None
    metadata: Metadata | None = None


class Activity(Line):
    activity_type: str
    start: Ms
    duration: float
    end: Ms | None = None
    start_context: Context | None = None
    end_context: Context | None = None
    statistics: dict[str, Statistics | None] | None = None


class Workout(Line):
    activity_type: Name
    duration: float
    total_energy_kcal: float | None = None
    total_distance_meters: float | None = None
    statistics: dict[str, float | None] | None = None
    statistics_detail: dict[str, Statistics | None] | None = None
    events: list[Event] | None = None
    activities: list[Activity] | None = None


class Ecg(Line):
    classification: str | None = None
    average_heart_rate_bpm: float | None = None
    sampling_frequency_hz: float | None = None
    symptoms_status: str | None = None
    voltages_uv: list[float] | None = field(default=None, name="voltagesUV")


class StateOfMind(Line):
    kind: str
    valence: float | None = None
    valence_classification: str | None = None
    labels: list[str] | None = None
    associations: list[str] | None = None


class MedicationDose(Line):
    medication: str | None = None
    medication_id: str | None = field(default=None, name="medicationID")
    status: str | None = None
    scheduled_at: Ms | None = None
    scheduled_at_context: Context | None = None
    dose_quantity: float | None = None
    dose_unit: str | None = None


class Sample(Line):
    uuid: str
    type: Name
    kind: Literal[
        "quantity", "category", "workout", "heartbeatSeries", "ecg", "stateOfMind", "medicationDose"
    ]
    start: Ms
    end: Ms | None = None
    start_context: Context | None = None
    end_context: Context | None = None
    value: float | None = None
    unit: str | None = None
    category: Annotated[int, Meta(ge=-32768, le=32767)] | None = None
    source_name: str | None = None
    source_bundle_id: str | None = field(default=None, name="sourceBundleID")
    source_version: str | None = None
    device: str | None = None
    metadata: Metadata | None = None
    workout: Workout | None = None
    heartbeats: list[tuple[float, bool]] | None = None
    ecg: Ecg | None = None
    state_of_mind: StateOfMind | None = None
    medication_dose: MedicationDose | None = None
    # Our own additions, in a takeout. Of any type, since the protocol ignores fields that it does not know.
    imported: Any = None
    feed: Any = None
    form: Any = None
    files: Any = None
    distinct_from: Any = None
    restored: Any = None
    delivery: Any = None
    # A sample carries none of the wrapper keys.
    deleted: None = None
    route: None = None
    series: None = None
    aggregate: None = None
    activity_summary: None = None
    profile: None = None


class Deletion(Line):
    uuid: str
    type: Name


class RoutePoint(Line):
    t: Ms
    lat: float
    lon: float
    alt: float | None = None
    h_acc: float | None = None
    v_acc: float | None = None
    speed: float | None = None
    course: float | None = None
    temporal_context: Context | None = None


class Route(Line):
    workout_uuid: str = field(name="workoutUUID")
    points: list[RoutePoint]
    imported: Any = None


class SeriesPoint(Line):
    t: Ms
    value: float
    temporal_context: Context | None = None


class Series(Line):
    workout_uuid: str = field(name="workoutUUID")
    type: Name
    points: list[SeriesPoint]
    unit: str | None = None
    imported: Any = None


class Aggregate(Line, omit_defaults=False):
    type: Name
    func: Func
    interval_value: Annotated[int, Meta(ge=1, le=2**63 - 1)]
    interval_unit: IntervalUnit
    device_filter: DeviceFilter
    bucket_start: Ms
    bucket_end: Ms
    value: float | None = None
    unit: str | None = None
    bucket_start_context: Context | None = None
    bucket_end_context: Context | None = None
    partial: Any = None


class ActivitySummary(Line):
    instant: Ms = field(name="date")
    local_date: date | None = None
    temporal_context: Context | None = None
    move_kcal: float | None = None
    move_goal_kcal: float | None = None
    exercise_min: float | None = None
    exercise_goal_min: float | None = None
    stand_hours: float | None = None
    stand_goal_hours: float | None = None
    move_mode: Literal[0, 1] | None = None
    move_time_min: float | None = None
    move_time_goal_min: float | None = None
    imported: Any = None


class Profile(Line, omit_defaults=False):
    name: str | None = None
    email: str | None = None
    date_of_birth: Ms | None = None
    biological_sex: Literal["female", "male", "other"] | None = None


class Wrapped(Line):
    deleted: Deletion | None = None
    route: Route | None = None
    series: Series | None = None
    aggregate: Aggregate | None = None
    activity_summary: ActivitySummary | None = None
    profile: Profile | None = None
