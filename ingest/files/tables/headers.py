"""The headers of the console's spreadsheets. The console writes them, and `layouts` knows them again."""

from django.utils.translation import pgettext_lazy

DATE = pgettext_lazy("spreadsheet", "Date")
# Translators: the time of day. A header has no comma, semicolon or bracket.
TIME = pgettext_lazy("spreadsheet", "Time")
TYPE = pgettext_lazy("spreadsheet", "Type")
VALUE = pgettext_lazy("spreadsheet", "Value")
UNIT = pgettext_lazy("spreadsheet", "Unit")
# Translators: how long a sample lasted.
LENGTH = pgettext_lazy("spreadsheet", "Length")
SOURCE = pgettext_lazy("spreadsheet", "Source")

SYSTOLIC = pgettext_lazy("spreadsheet", "Systolic")
DIASTOLIC = pgettext_lazy("spreadsheet", "Diastolic")
# The console writes none, but people add it.
PULSE = pgettext_lazy("spreadsheet", "Pulse")

MEDICATION = pgettext_lazy("spreadsheet", "Medication")
STATUS = pgettext_lazy("spreadsheet", "Status")
AMOUNT = pgettext_lazy("spreadsheet", "Amount")

WORKOUT = pgettext_lazy("spreadsheet", "Workout")
DURATION = pgettext_lazy("spreadsheet", "Duration")
DISTANCE = pgettext_lazy("spreadsheet", "Distance")
ENERGY = pgettext_lazy("spreadsheet", "Energy")

DATE_OF_WAKING = pgettext_lazy("spreadsheet", "Date of waking")
FROM = pgettext_lazy("spreadsheet", "From")
TO = pgettext_lazy("spreadsheet", "To")
ASLEEP = pgettext_lazy("spreadsheet", "Asleep")
IN_BED = pgettext_lazy("spreadsheet", "In bed")
DEEP = pgettext_lazy("spreadsheet", "Deep")
CORE = pgettext_lazy("spreadsheet", "Core")
REM = pgettext_lazy("spreadsheet", "REM")
AWAKE = pgettext_lazy("spreadsheet", "Awake")

MOVE = pgettext_lazy("spreadsheet", "Move")
MOVE_GOAL = pgettext_lazy("spreadsheet", "Move goal")
EXERCISE = pgettext_lazy("spreadsheet", "Exercise")
EXERCISE_GOAL = pgettext_lazy("spreadsheet", "Exercise goal")
STAND = pgettext_lazy("spreadsheet", "Stand")
STAND_GOAL = pgettext_lazy("spreadsheet", "Stand goal")
MOVE_TIME = pgettext_lazy("spreadsheet", "Move time")
MOVE_TIME_GOAL = pgettext_lazy("spreadsheet", "Move time goal")

# Translators: whether it is an emotion of the moment, or a day's mood.
KIND = pgettext_lazy("spreadsheet", "Kind")
FEELING = pgettext_lazy("spreadsheet", "Feeling")
DESCRIBED_AS = pgettext_lazy("spreadsheet", "Described as")
# Translators: what a mood was about, such as family or work.
ABOUT = pgettext_lazy("spreadsheet", "About")


def with_unit(name: object, unit: str) -> str:
    return f"{name} ({unit})"
