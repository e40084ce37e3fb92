"""An alert in words, in the language and with the dates of whoever reads it now."""

from django.utils.translation import gettext

from ingest import display
from ingest.catalog import units
from productapi.text.alerts import conditions, doses, facts, readings, reminders
from productapi.text.alerts.forms import Words

__all__ = ["Words", "words"]


def words(about: facts.Facts, zone: str, choice: units.Choice | None = None) -> Words:
    """`zone` is the person's. Values are in the reader's units, unless `choice` gives others."""
    if isinstance(about, facts.Reading):
        return readings.words(about, zone, choice or display.chosen_units())
    if isinstance(about, facts.Dose):
        return doses.words(about, zone)
    if isinstance(about, facts.WeeklySummary):
        return Words(gettext("Weekly summary"), gettext("Weekly summary."))
    if isinstance(about, facts.Reminder):
        return reminders.words(about, zone)
    if isinstance(about, facts.Verbatim):
        return Words(about.title, about.text, about.detail)
    return conditions.words(about)
