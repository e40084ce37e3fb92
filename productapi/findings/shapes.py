"""A finding and its figures. The descriptions go into the OpenAPI document."""

from datetime import date
from typing import Annotated, Literal, get_args

from msgspec import Meta

from ingest.instants import DAY, HOUR, local_date
from productapi.queries.medicine_changes import MedicineChange
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.records import LabResult, Note
from productapi.queries.shapes import FrozenShape, Ms, Unit
from productapi.queries.trends import Trend

# Of two findings that are equally grave and recent, the one whose code comes first here is listed first.
Code = Literal[
    "noNewData",
    "fall",
    "ecg",
    "notice",
    "markedReading",
    "criticalLab",
    "weightGain",
    "symptom",
    "medicineStopped",
    "fewerDoses",
    "dosesNotTaken",
    "flaggedLab",
    "highMeanPressure",
    "outsideRange",
    "trend",
    "medicineChanged",
    "amountChanged",
    "careNote",
]
Topic = Literal[
    "falls",
    "heartRhythm",
    "heartRate",
    "bloodPressure",
    "breathing",
    "weight",
    "glucose",
    "temperature",
    "walking",
    "activity",
    "sleep",
    "symptoms",
    "medicines",
    "labs",
    "notes",
    "syncing",
    "other",
]
Level = Literal["urgent", "watch", "note"]
Side = Literal["above", "below"]
Severity = Literal["mild", "moderate", "severe"]

CODES: tuple[Code, ...] = get_args(Code)
# The gravest first.
LEVELS: tuple[Level, ...] = get_args(Level)
# The mildest first.
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MAX_TIMES = 20
RECENT_DAYS = 7


class FindingTime(FrozenShape, frozen=True):
    """When something happened."""

    time: Ms
    until: Annotated[
        int | None,
        Meta(description="If set, it is only known to have happened between `time` and this, in epoch ms."),
    ]

    @classmethod
    def of(cls, start_us: int, until_us: int = 0) -> "FindingTime":
        return cls(start_us // 1000, until_us // 1000 or None)

    def day(self, zone: str) -> date:
        """A whole day's bucket may be of another zone, so its middle decides."""
        start_us = self.time * 1000
        if self.until and self.until * 1000 - start_us >= DAY - HOUR:
            return local_date((start_us + self.until * 1000) // 2, zone)
        return local_date(start_us, zone)


class FindingReading(FrozenShape, frozen=True):
    """One reading. A blood pressure also has both halves, unless they come from a bucket's extreme."""

    identifier: str
    value: float
    at: FindingTime
    systolic: float | None = None
    diastolic: float | None = None
    out_of_range: OutOfRange | None = None


class Figures(FrozenShape, frozen=True, tag_field="kind"):
    pass


class EventFigures(Figures, frozen=True, tag="event"):
    """Of `fall`, `notice` and `ecg`."""

    count: int
    classification: Annotated[str | None, Meta(description="An ECG's.")]


class SymptomFigures(Figures, frozen=True, tag="symptom"):
    """Of `symptom`."""

    count: int
    days: Annotated[int, Meta(description="On how many days it was logged.")]
    severity: Annotated[Severity | None, Meta(description="The worst that was logged.")]


class ReadingFigures(Figures, frozen=True, tag="readings"):
    """Of `markedReading` and `outsideRange`: a type's readings on one side of a limit."""

    unit: Unit
    side: Side
    limit: Annotated[float, Meta(description="The limit that `worst` passed.")]
    is_alerting: Annotated[bool, Meta(description="Whether `worst` is past what alerts by default.")]
    includes_marked: Annotated[
        bool, Meta(description="Whether some of an `outsideRange`'s readings are in a `markedReading` too.")
    ]
    count: int
    days: Annotated[int, Meta(description="On how many days there were any.")]
    worst: FindingReading
    latest: FindingReading
    worst_recent: Annotated[FindingReading | None, Meta(description="The worst of the last 7 days.")]
    share: Annotated[
        float | None, Meta(description="Of all readings, or for glucose of their time. With over 20 outside.")
    ]


class MeanPressureFigures(Figures, frozen=True, tag="meanPressure"):
    """Of `highMeanPressure`, in mmHg."""

    systolic: float
    diastolic: float
    count: int


class GainFigures(Figures, frozen=True, tag="gain"):
    """Of `weightGain`: the mean weights on `start` and on `end`."""

    unit: Unit
    before: float
    after: float
    days: int


class TrendFigures(Figures, frozen=True, tag="trend"):
    """Of `trend`."""

    trend: Trend


class StoppedFigures(Figures, frozen=True, tag="stopped"):
    """Of `medicineStopped`. Its last entry is on `start`."""

    medication: str
    days_without_entry: int


class DoseFigures(Figures, frozen=True, tag="doses"):
    """Of `dosesNotTaken`. The counts are of the scheduled doses in all the days asked for."""

    medication: str
    taken: int
    skipped: int
    not_logged: int
    days_without_entry: int
    last_taken: Annotated[date | None, Meta(description="Only if none was taken on two or more days since.")]


class ChangeFigures(Figures, frozen=True, tag="medicineChange"):
    """Of `fewerDoses` and `medicineChanged`."""

    medication: str
    change: MedicineChange


class AmountFigures(Figures, frozen=True, tag="amount"):
    """Of `amountChanged`: a day's scheduled doses added up, in the medicine's own unit."""

    medication: str
    unit: str | None
    before: float
    after: float


class LabFigures(Figures, frozen=True, tag="lab"):
    """Of `criticalLab` and `flaggedLab`."""

    result: LabResult


class NoteFigures(Figures, frozen=True, tag="note"):
    """Of `careNote`."""

    note: Note


class SilenceFigures(Figures, frozen=True, tag="silence"):
    """Of `noNewData`."""

    last_arrived: Ms
    from_phone: Annotated[bool, Meta(description="False if no phone has ever synced.")]
    days: int


class Finding(FrozenShape, frozen=True, kw_only=True):
    code: Code
    topic: Topic
    level: Level
    identifiers: Annotated[tuple[str, ...], Meta(description="The types that it is about, if any.")]
    start: Annotated[date, Meta(description="Its first local day.")]
    end: Annotated[date, Meta(description="Its last local day.")]
    key: Annotated[str, Meta(description="Opaque. The same for the same matter of one person on any day.")]
    figures: (
        EventFigures
        | SymptomFigures
        | ReadingFigures
        | MeanPressureFigures
        | GainFigures
        | TrendFigures
        | StoppedFigures
        | DoseFigures
        | ChangeFigures
        | AmountFigures
        | LabFigures
        | NoteFigures
        | SilenceFigures
    )
    times: Annotated[
        tuple[FindingTime, ...], Meta(description="Of its newest 20 events, readings or doses, newest first.")
    ] = ()


def is_recent(day: date, last: date) -> bool:
    """Whether the day is among the seven that end on `last`."""
    return (last - day).days < RECENT_DAYS


def alerting_level(day: date, last: date) -> Level:
    """The level, as of `last`, of something on this day that alerts by default."""
    return "urgent" if is_recent(day, last) else "watch"
