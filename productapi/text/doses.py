"""The words for the codes of doses, schedules and changes of a medicine."""

from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext_lazy

from ingest import catalog
from ingest.care.entries import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN
from productapi.analysis.schedule import MONTH
from productapi.queries.course import NO_ENTRY
from productapi.queries.medicine_changes import MedicineChange, MedicineSchedule

_UNNAMED = "Unnamed medicine"
# Of one entry, by the protocol's code.
_ENTRY_STATUSES = {
    "taken": pgettext_lazy("dose status", "Taken"),
    "skipped": pgettext_lazy("dose status", "Skipped"),
    "snoozed": pgettext_lazy("dose status", "Snoozed"),
    "notLogged": pgettext_lazy("dose status", "Not logged"),
    "notInteracted": pgettext_lazy("dose status", "Not logged: reminder not answered"),
    "notificationNotSent": pgettext_lazy("dose status", "Not logged: no reminder was sent"),
}
# Of the doses on a chart or a calendar.
_STATUSES = {
    TAKEN: pgettext_lazy("dose status", "taken"),
    SKIPPED: pgettext_lazy("dose status", "skipped"),
    NOT_LOGGED: pgettext_lazy("dose status", "not logged"),
    AS_NEEDED: pgettext_lazy("dose status", "as needed"),
    NO_ENTRY: pgettext_lazy("dose status", "no entry"),
}
_GAPS = {1: gettext_lazy("daily"), 7: gettext_lazy("weekly"), MONTH: gettext_lazy("about once a month")}
# Beside the medicine's name.
_DATED = {
    "firstDose": gettext_lazy("First logged dose %(day)s"),
    "newSchedule": gettext_lazy("Changed from %(before)s to %(after)s after %(day)s"),
    "fewerDoses": gettext_lazy("Entries for %(after)s of %(before)s daily doses after %(day)s"),
    "notTakenSince": gettext_lazy("Last taken %(day)s"),
    "lastDose": gettext_lazy("Last dose %(day)s"),
    "ended": gettext_lazy("Course ended %(day)s"),
    "takenAgain": gettext_lazy("Taken again from %(day)s"),
}
# Beside the date. The other changes fall on or near a last dose, and have no marker of their own.
MARKERS = {
    "firstDose": gettext_lazy("First logged dose of %(name)s"),
    "newSchedule": gettext_lazy("%(name)s changed from %(before)s to %(after)s"),
    "fewerDoses": gettext_lazy("%(name)s went from %(before)s doses a day to %(after)s"),
    "lastDose": gettext_lazy("Last dose of %(name)s"),
    "takenAgain": gettext_lazy("%(name)s taken again"),
}


def status(code: str | None) -> str:
    """An entry's status. A code that we do not know is only made readable."""
    if code in _ENTRY_STATUSES:
        return str(_ENTRY_STATUSES[code])
    return catalog.words((code or "–")[:100]).replace("_", " ").capitalize()


def status_text(code: str) -> str:
    return str(_STATUSES[code])


def medicine_name(name: str) -> str:
    """Queries call a medicine without a name "Unnamed medicine", with the start of its id."""
    if name.startswith(_UNNAMED):
        short_id = name.removeprefix(_UNNAMED).strip()
        return (gettext("Unnamed medicine %(id)s") % {"id": short_id}).strip()
    return name


def schedule_text(schedule: MedicineSchedule) -> str:
    if schedule.weekdays:
        weekdays = ", ".join(str(WEEKDAYS_ABBR[weekday - 1]) for weekday in schedule.weekdays)
        return gettext("every %(weekdays)s") % {"weekdays": weekdays}
    if schedule.every_days in _GAPS:
        return str(_GAPS[schedule.every_days])
    words = ngettext("every %(days)d day", "every %(days)d days", schedule.every_days)
    return words % {"days": schedule.every_days}


def change_text(change: MedicineChange, day: str) -> str:
    """Says what changed, without the medicine's name. `day` is the change's date as the reader writes it."""
    return _DATED[change.change] % {"day": day, **_before_and_after(change)}


def marker_text(change: MedicineChange, name: str) -> str:
    return MARKERS[change.change] % {"name": name, **_before_and_after(change)}


def _before_and_after(change: MedicineChange) -> dict[str, object]:
    if change.schedule_before and change.schedule:
        return {"before": schedule_text(change.schedule_before), "after": schedule_text(change.schedule)}
    return {"before": change.doses_per_day_before, "after": change.doses_per_day}
