"""The last few days in a handful of figures."""

from collections import Counter
from datetime import date, timedelta
from typing import Annotated, Any, TypeVar

from django.utils import timezone
from msgspec import UNSET, Meta, UnsetType, field

from accounts.models import Person
from ingest import catalog
from ingest.instants import datetime_ms, from_datetime, local_date
from ingest.merge.rows import grouped
from ingest.merge.rules import average, total
from productapi import findings
from productapi.findings.shapes import StoppedFigures
from productapi.queries import (
    care,
    events,
    medicine_changes,
    medicines,
    metrics,
    moods,
    rings,
    sessions,
    sleep,
    syncing,
    trends,
)
from productapi.queries.medicine_changes import MedicineChange
from productapi.queries.ranges import Days, Span
from productapi.queries.shapes import Ms, Shape, Uuid
from productapi.queries.trends import Trend
from productapi.text import events as event_words
from productapi.text.findings.worded import WordedFinding, worded
from productapi.text.reader import metric_english

S = TypeVar("S", bound=Shape)
_DAILY = (catalog.STEPS, catalog.ACTIVE_ENERGY, catalog.EXERCISE, catalog.RESTING_HEART_RATE, catalog.HRV)


class EventCount(Shape):
    type: str
    name: str
    count: int
    latest: Ms
    classification: Annotated[str | None, Meta(description="For ECGs, which are counted by verdict.")]
    latest_until: care.Until | UnsetType = UNSET


class SummaryStat(Shape, kw_only=True):
    """Over the days that have a value. Only a cumulative series has a total."""

    unit: str
    days: int
    mean: float
    min: float
    max: float
    total: float | UnsetType = UNSET
    source: str


class SummaryReading(Shape):
    """The newest sample, however old."""

    value: float
    unit: str
    timestamp: Ms


class SummaryActivity(Shape):
    steps: SummaryStat | UnsetType = UNSET
    active_energy: SummaryStat | UnsetType = UNSET
    exercise: SummaryStat | UnsetType = UNSET
    stand: SummaryStat | UnsetType = UNSET


class SummaryHeart(Shape):
    resting_heart_rate: SummaryStat | UnsetType = UNSET
    hrv: SummaryStat | UnsetType = field(default=UNSET, name="hrvSDNN")


class SummarySleep(Shape):
    """Over the longest sleep of each date."""

    nights: int
    mean_asleep_minutes: float
    min_asleep_minutes: float
    max_asleep_minutes: float


class ActivityCount(Shape):
    activity_type: str
    count: int


class SummaryWorkouts(Shape):
    count: int
    total_minutes: float
    by_activity_type: Annotated[list[ActivityCount], Meta(description="The three most frequent.")]
    total_distance_m: float | UnsetType = UNSET


class SummaryBody(Shape):
    weight: SummaryReading | UnsetType = UNSET
    body_fat: SummaryReading | UnsetType = UNSET


class StoppedMedicine(Shape):
    """A regular medicine whose entries ended in the range or the last 30 days, though the phone syncs."""

    medication: str | None
    last_entry: date


class Coverage(Shape):
    last_sync: Ms | None
    days_with_data: Annotated[int, Meta(description="Days with activity, heart, sleep or workout data.")]


class Summary(Shape, kw_only=True):
    user_id: Uuid = field(name="userID")
    name: str | None
    range: str
    days: int
    start_date: date
    end_date: date
    generated_at: Ms
    time_zone: str
    hint: Annotated[str | UnsetType, Meta(description="Why it is empty, if it is about nobody.")] = UNSET
    findings: Annotated[list[WordedFinding], Meta(description="The gravest first.")] | UnsetType = UNSET
    activity: SummaryActivity | UnsetType = UNSET
    heart: SummaryHeart | UnsetType = UNSET
    sleep: SummarySleep | UnsetType = UNSET
    workouts: SummaryWorkouts | UnsetType = UNSET
    body: SummaryBody | UnsetType = UNSET
    mood: moods.SummaryMood | UnsetType = UNSET
    vitals: care.SummaryVitals | UnsetType = UNSET
    events: list[EventCount] | UnsetType = UNSET
    doses: care.SummaryDoses | UnsetType = UNSET
    stopped_medicines: list[StoppedMedicine] | UnsetType = UNSET
    medicine_changes: list[MedicineChange] | UnsetType = UNSET
    trends: Annotated[list[Trend], Meta(description="Of the last year.")] | UnsetType = UNSET
    coverage: Coverage


def summary(person: Person, length: int, sees_records: bool) -> Summary:
    """Sums up the last `length` days. Findings of labs and notes are included only with `sees_records`."""
    now = from_datetime(timezone.now())
    today = local_date(now, person.zone)
    days = Days(today - timedelta(length - 1), today)
    span = days.span(person.zone)
    all_findings = findings.of(person, days, sees_records)
    daily = {m.identifier: {d.date: d.value for d in m.days} for m in metrics.daily(person, _DAILY, days)}
    ring_days = rings.ring_days(person, days)
    exercise = {day.date: day.exercise_min for day in ring_days if day.exercise_min is not None}
    stand = {day.date: day.stand_hours for day in ring_days if day.stand_hours is not None}
    if exercise:
        daily.pop(catalog.EXERCISE, None)
    nights = sleep.longest_by_date(sleep.nights(person, days))
    done = sessions.within(person, span)
    workout_days = (one.day for one in done)
    with_data = set(workout_days).union(*daily.values(), exercise, stand, nights)

    def from_daily(identifier: str) -> SummaryStat | UnsetType:
        entry = catalog.entries()[identifier]
        return _stat(daily.get(identifier, {}), entry.unit or "", "metric_daily", entry.daily == "sum")

    return Summary(
        user_id=str(person.uuid),
        name=person.name,
        range=f"{length}d",
        days=length,
        start_date=days.first,
        end_date=today,
        generated_at=now // 1000,
        time_zone=person.zone,
        findings=worded(all_findings, person.zone) or UNSET,
        activity=_section(
            SummaryActivity,
            from_daily(catalog.STEPS),
            from_daily(catalog.ACTIVE_ENERGY),
            _stat(exercise, "min", "activity_summaries", True) or from_daily(catalog.EXERCISE),
            _stat(stand, "count", "activity_summaries", False),
        ),
        heart=_section(SummaryHeart, from_daily(catalog.RESTING_HEART_RATE), from_daily(catalog.HRV)),
        sleep=_sleep([night.asleep_minutes for night in nights.values()]),
        workouts=_workouts(done),
        body=_body(person),
        mood=moods.within(person, days) or UNSET,
        vitals=care.vitals(person, span),
        events=_event_counts(person, span) or UNSET,
        doses=care.doses(person, span),
        stopped_medicines=_stopped(person, days, all_findings) or UNSET,
        medicine_changes=medicine_changes.recent(person, days) or UNSET,
        trends=trends.of(person) or UNSET,
        coverage=Coverage(datetime_ms(syncing.last_phone_sync(person) or person.last_sync), len(with_data)),
    )


def _stopped(person: Person, days: Days, all_findings: list[findings.Finding]) -> list[StoppedMedicine]:
    stopped = []
    for finding in all_findings:
        if isinstance(finding.figures, StoppedFigures):
            stopped.append(StoppedMedicine(finding.figures.medication, finding.start))
    if stopped:
        # A finding has words in place of a missing name, where this field has null.
        unnamed = {str(course) for course in medicines.around(person, days) if not course.name}
        for medicine in stopped:
            if medicine.medication in unnamed:
                medicine.medication = None
    return stopped


def _section(shape: type[S], *parts: Any) -> S | UnsetType:
    return shape(*parts) if any(parts) else UNSET


def _stat(by_date: dict[date, float], unit: str, source: str, cumulative: bool) -> SummaryStat | UnsetType:
    values = list(by_date.values())
    if not values:
        return UNSET
    return SummaryStat(
        unit=unit,
        days=len(values),
        mean=average(values),
        min=min(values),
        max=max(values),
        total=total(values) if cumulative else UNSET,
        source=source,
    )


def _sleep(minutes: list[float]) -> SummarySleep | UnsetType:
    return SummarySleep(len(minutes), average(minutes), min(minutes), max(minutes)) if minutes else UNSET


def _workouts(done: list[sessions.Session]) -> SummaryWorkouts | UnsetType:
    if not done:
        return UNSET
    activities, seconds, metres = zip(
        *((one.activity_type, one.duration_s, one.distance_m) for one in done), strict=True
    )
    frequent = [ActivityCount(*pair) for pair in Counter(sorted(activities)).most_common(3)]
    distances = [distance for distance in metres if distance is not None]
    return SummaryWorkouts(len(done), total(seconds) / 60, frequent, total(distances) if distances else UNSET)


def _body(person: Person) -> SummaryBody | UnsetType:
    wanted = catalog.WEIGHT, catalog.BODY_FAT
    readings = {
        newest.identifier: SummaryReading(newest.value, newest.unit or "", newest.timestamp)
        for newest in metrics.latest(person, wanted)
        if newest.value is not None
    }
    return _section(SummaryBody, *(readings.get(identifier, UNSET) for identifier in wanted))


def _event_counts(person: Person, span: Span) -> list[EventCount]:
    """Counts each kind of event, ECGs in sinus rhythm too. The most recent is first."""
    by_kind = grouped(
        reversed(events.between(person, span)), lambda event: (event.type, event.classification)
    )
    counts = []
    for newest_first in by_kind.values():
        newest = newest_first[0]
        with metric_english():
            name = event_words.of(newest)
        count = EventCount(
            type=newest.type,
            name=name,
            count=sum(event.times for event in newest_first),
            latest=newest.start_us // 1000,
            classification=newest.classification,
            latest_until=newest.until_us // 1000 or UNSET,
        )
        counts.append(count)
    return counts
