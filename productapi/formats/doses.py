"""The English for the codes of doses, schedules and changes of a medicine."""

from productapi.analysis.schedule import MONTH
from productapi.queries import medicines
from productapi.queries.medicine_changes import MedicineChange, MedicineSchedule

STATUS_WORDS = {
    medicines.TAKEN: "taken",
    medicines.SKIPPED: "skipped",
    medicines.NOT_LOGGED: "not logged",
    medicines.AS_NEEDED: "as needed",
    medicines.NO_ENTRY: "no entry",
}
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_GAPS = {1: "daily", 7: "weekly", MONTH: "about once a month"}
# Beside the medicine's name.
_DATED = {
    "firstDose": "First dose {day}",
    "newSchedule": "Changed from {before} to {after} after {day}",
    "fewerDoses": "Entries for {after} of {before} daily doses after {day}",
    "notTakenSince": "Last taken {day}",
    "lastDose": "Last dose {day}",
    "ended": "Course ended {day}",
    "takenAgain": "Taken again from {day}",
}
# Beside the date. The other changes fall on or near a last dose, and have no marker of their own.
MARKERS = {
    "firstDose": "First dose of {name}",
    "newSchedule": "{name} changed from {before} to {after}",
    "fewerDoses": "{name} went from {before} doses a day to {after}",
    "lastDose": "Last dose of {name}",
    "takenAgain": "{name} taken again",
}


def schedule_text(schedule: MedicineSchedule) -> str:
    if schedule.weekdays:
        return "every " + ", ".join(_WEEKDAYS[weekday - 1] for weekday in schedule.weekdays)
    return _GAPS.get(schedule.every_days, f"every {schedule.every_days} days")


def change_text(change: MedicineChange, day: str) -> str:
    """Says what changed, without the medicine's name. `day` is the change's date as the reader writes it."""
    return _DATED[change.change].format(day=day, **_before_and_after(change))


def marker_text(change: MedicineChange, name: str) -> str:
    return MARKERS[change.change].format(name=name, **_before_and_after(change))


def _before_and_after(change: MedicineChange) -> dict[str, object]:
    if change.schedule_before and change.schedule:
        return {"before": schedule_text(change.schedule_before), "after": schedule_text(change.schedule)}
    return {"before": change.doses_per_day_before, "after": change.doses_per_day}
