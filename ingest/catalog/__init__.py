"""The built-in list of health types, with their names, units and daily rules."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.conf import settings

QUANTITY = "HKQuantityTypeIdentifier"
CATEGORY = "HKCategoryTypeIdentifier"
STEPS = f"{QUANTITY}StepCount"
ACTIVE_ENERGY = f"{QUANTITY}ActiveEnergyBurned"
EXERCISE = f"{QUANTITY}AppleExerciseTime"
HEART_RATE = f"{QUANTITY}HeartRate"
RESTING_HEART_RATE = f"{QUANTITY}RestingHeartRate"
HRV = f"{QUANTITY}HeartRateVariabilitySDNN"
WEIGHT = f"{QUANTITY}BodyMass"
BODY_FAT = f"{QUANTITY}BodyFatPercentage"
SYSTOLIC = f"{QUANTITY}BloodPressureSystolic"
DIASTOLIC = f"{QUANTITY}BloodPressureDiastolic"
GLUCOSE = f"{QUANTITY}BloodGlucose"
OXYGEN = f"{QUANTITY}OxygenSaturation"
TEMPERATURE = f"{QUANTITY}BodyTemperature"
WRIST_TEMPERATURE = f"{QUANTITY}AppleSleepingWristTemperature"
HEIGHT = f"{QUANTITY}Height"
FLOW = f"{CATEGORY}MenstrualFlow"
PERIODS = "HealthConnectMenstruationPeriod"
FALLS = f"{QUANTITY}NumberOfTimesFallen"
IRREGULAR_RHYTHM = f"{CATEGORY}IrregularHeartRhythmEvent"
HIGH_HEART_RATE = f"{CATEGORY}HighHeartRateEvent"
LOW_HEART_RATE = f"{CATEGORY}LowHeartRateEvent"
HYPERTENSION = f"{CATEGORY}HypertensionEvent"
SLEEP_APNEA = f"{CATEGORY}SleepApneaEvent"
LOW_CARDIO_FITNESS = f"{CATEGORY}LowCardioFitnessEvent"
LOW_STEADINESS = f"{CATEGORY}AppleWalkingSteadinessEvent"
FATIGUE = f"{CATEGORY}Fatigue"
SLEEP = f"{CATEGORY}SleepAnalysis"
WALKING_SPEED = f"{QUANTITY}WalkingSpeed"
WALKING_DISTANCE = f"{QUANTITY}DistanceWalkingRunning"
# The sports whose distance Android does not tell from walking.
SPORT_DISTANCES = {sport: f"{QUANTITY}Distance{sport.title()}" for sport in ("cycling", "swimming", "rowing")}
WORKOUT = "HKWorkoutTypeIdentifier"
ECG = "HKDataTypeIdentifierElectrocardiogram"
# Apple's exports list this setting among the samples.
SLEEP_GOAL = "HKDataTypeSleepDurationGoal"
MOODS = "HKDataTypeIdentifierStateOfMind"
DOSES = "HKMedicationDoseEventTypeIdentifierMedicationDoseEvent"
RINGS = "HKActivitySummaryTypeIdentifier"
# The values of sleep samples.
IN_BED, UNSPECIFIED, AWAKE, CORE, DEEP, REM = range(6)
# Labels of category values which say that nothing happened.
_ABSENT = {"Idle", "No Change", "None", "Not Present"}


@dataclass(frozen=True)
class Entry:
    name: str
    group: str
    kind: str = "quantity"
    unit: str | None = None
    daily: str = ""
    chart: str = ""
    plausible: list[float] | None = None
    plausible_change: float = 0
    movement: bool = False
    notable: float = 0
    carried_from: float = 0
    quick_rule: bool = False
    grows: bool = False
    no_trend: str = ""
    vital: bool = False
    intimate: bool = False
    # By "below", "above" or "at_least".
    marked: dict[str, float] = field(default_factory=dict)
    alert: dict[str, float] = field(default_factory=dict)
    alert_labels: list[str] = field(default_factory=list)
    topic: str = ""
    worse: list[str] = field(default_factory=list)
    watch_days: int = 0
    high_mean: float = 0
    weekly_gain: float = 0


@dataclass(frozen=True)
class Enumeration:
    name: str
    labels: dict[int, str]


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((settings.FIXTURES_DIR / name).read_text(encoding="utf-8"))


@cache
def entries() -> dict[str, Entry]:
    return {
        identifier: Entry(group=group, **fields)
        for group, types in _load("catalog.toml").items()
        for identifier, fields in types.items()
    }


@cache
def enumerations() -> dict[str, Enumeration]:
    return {
        short if short in entries() else CATEGORY + short: Enumeration(
            name, dict(enumerate(table["labels"], table["first"]))
        )
        for name, table in _load("categories.toml").items()
        for short in table["types"]
    }


@cache
def aliases() -> dict[str, list[str]]:
    return _load("aliases.toml")


@cache
def fhir_codes() -> dict[str, dict[str, Any]]:
    return _load("fhir-codes.toml")


@cache
def lab_units() -> dict[str, list[str]]:
    return _load("lab-units.toml")


@cache
def lab_tests() -> dict[str, dict[str, Any]]:
    return _load("labs.toml")


@cache
def workout_numbers() -> dict[str, str]:
    return _load("workout-numbers.toml")


def entry_of(identifier: str) -> Entry:
    """For a type outside the catalog, one with the defaults."""
    return entries().get(identifier) or Entry(display_name(identifier), "other")


def is_movement(identifier: str) -> bool:
    """Whether a watch and a phone both record it at once, as they do steps but not insulin."""
    return identifier in entries() and entries()[identifier].movement


def has_entries(identifier: str, rule: str) -> bool:
    """Whether the samples of different sources add up, as drinks and doses do. `rule` is the daily one."""
    return rule == "sum" and not is_movement(identifier)


def is_intimate(identifier: str) -> bool:
    """Whether only those who were allowed intimate data may see the type. An unknown type may be anything."""
    entry = entries().get(identifier)
    return entry is None or entry.intimate


def absent_values(identifier: str) -> set[int]:
    return {value for value, label in labels(identifier).items() if label in _ABSENT}


def labels(identifier: str) -> dict[int, str]:
    enumeration = enumerations().get(identifier)
    return enumeration.labels if enumeration else {}


def display_name(identifier: str) -> str:
    if entry := entries().get(identifier):
        return entry.name
    return words(re.sub(r"^HK\w*?TypeIdentifier(?=.)", "", identifier[:200]))


def sports() -> list[str]:
    """The sports that the app has names for, and those that it sends by number."""
    named = _load("senders/activities.toml")["names"]
    return [*named, *(words(name).lower().replace(" ", "_") for name in workout_numbers().values())]


def sport_name(activity_type: str) -> str:
    if activity_type == "hiit":
        return "HIIT"
    return words(activity_type[:100]).replace("_", " ").capitalize()


def words(camel_case: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", camel_case)
