"""What an alert is about. A class's tag is stored as the alert's code, and its fields as the facts.

Stored alerts outlive a release, so a new field needs a default. No field holds our own wording.
"""

from datetime import date
from typing import Literal

from msgspec import Struct

from ingest.instants import SECOND
from productapi.queries import pressure

Disk = Literal["data", "backup"]
Reason = Literal["event", "symptom", "skippedDose", "threshold", "limit", "target", "change", "trend"]


class Coded(Struct, frozen=True, tag_field="code", omit_defaults=True):
    pass


class Reading(Coded, frozen=True, tag="reading"):
    """A sample that a rule watches for, or a trend that began at about `start_us`."""

    reason: Reason
    identifier: str
    sample_id: int
    start_us: int
    # Of a bucket, the end of the time in which it happened. Otherwise 0.
    until_us: int = 0
    # "above" or "below" a limit. A change or a trend goes "up" or "down".
    side: str = ""
    # In the canonical unit. A change or a trend is from `limit` to `value`.
    unit: str | None = None
    value: float | None = None
    limit: float | None = None
    # "low" or "high" if a monitor said only that, and `value` is the end of what it can measure.
    out_of_range: str | None = None
    # Whether a value that equals the limit is past it.
    includes_limit: bool = False
    # How far the value is past the limit.
    excess: float = 0
    # Of a blood pressure. If both halves are past their limits, the fields above are the systolic's.
    systolic: float | None = None
    diastolic: float | None = None
    diastolic_excess: float = 0
    # Of an ECG, a symptom, a dose, a change and a trend, in that order.
    classification: str | None = None
    severity: str = ""
    medicine: str = ""
    days: int = 0
    is_frequency: bool = False
    # It takes the place of an alert whose value was wrong.
    is_correction: bool = False
    # Release 1.1.0 kept a value only as it was written, in units that it did not record.
    written_value: str = ""

    @property
    def is_pressure(self) -> bool:
        return self.identifier in pressure.HALVES

    @property
    def subject(self) -> tuple[str, str, str]:
        """The same for readings that are about the same thing. The halves of a blood pressure are."""
        identifier = pressure.HALVES[0] if self.is_pressure else self.identifier
        return self.reason, identifier, self.side

    def is_near(self, other: "Reading") -> bool:
        """Whether the two can be one reading, as another feed or a finer bucket gives it."""
        return (
            self.start_us < max(other.until_us, other.start_us + SECOND + 1)
            and other.start_us < max(self.until_us, self.start_us + SECOND + 1)
            and self.subject == other.subject
        )


class DoseNotLogged(Coded, frozen=True, tag="doseNotLogged"):
    medicine: str
    time_us: int


class MedicineStopped(Coded, frozen=True, tag="medicineStopped"):
    medicine: str
    last_entry: date


class FewerDoses(Coded, frozen=True, tag="fewerDoses"):
    medicine: str
    after: date
    doses_per_day: int
    doses_per_day_before: int


class SilentPhone(Coded, frozen=True, tag="silentPhone"):
    label: str
    # None if it has never connected.
    silent_seconds: int | None
    # It uses PULS_TOKEN, and so has no label.
    is_unpaired: bool = False


class RefusedBatches(Coded, frozen=True, tag="refusedBatches"):
    count: int
    last_us: int
    label: str = ""
    is_unknown_phone: bool = False


class LargeDeletion(Coded, frozen=True, tag="largeDeletion"):
    samples: int
    day: date
    restorable_until: date


class NoReading(Coded, frozen=True, tag="noReading"):
    identifier: str
    days: int


class BackupFailed(Coded, frozen=True, tag="backupFailed"):
    is_daily: bool
    error: str


class BackupNotCopied(Coded, frozen=True, tag="backupNotCopied"):
    error: str


class BackupOverdue(Coded, frozen=True, tag="backupOverdue"):
    # When the last one was made, if there is any.
    made_us: int | None = None
    files_are_gone: bool = False


class DiskNearlyFull(Coded, frozen=True, tag="diskNearlyFull"):
    disk: Disk
    free_bytes: float
    total_bytes: float


class WeeklySummary(Coded, frozen=True, tag="weeklySummary"):
    monday: date


class Reminder(Coded, frozen=True, tag="reminder"):
    # When the doses are due.
    time_us: int


class Verbatim(Coded, frozen=True, tag="verbatim"):
    """An earlier release's alert whose facts could not be recovered. It is shown as it was written."""

    title: str
    text: str
    detail: str


Dose = DoseNotLogged | MedicineStopped | FewerDoses
Condition = (
    SilentPhone
    | RefusedBatches
    | LargeDeletion
    | NoReading
    | BackupFailed
    | BackupNotCopied
    | BackupOverdue
    | DiskNearlyFull
)
Facts = Reading | Dose | Condition | WeeklySummary | Reminder | Verbatim
