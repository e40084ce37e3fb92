"""Values, dates and times as the current login wants them. See `accounts.preferences`."""

from datetime import date

from django.utils.dateformat import format as formatted

from accounts import preferences
from ingest import catalog
from ingest.catalog import units
from ingest.instants import DAY, HOUR, to_datetime


def chosen_units() -> units.Choice:
    own = preferences.current()
    return units.Choice(own.system == "us", own.weight, own.glucose, own.energy)


def scale(identifier: str, unit: str | None = None) -> units.Scale:
    """`unit` is needed only for a type outside the catalog."""
    entry = catalog.entries().get(identifier)
    return units.display_scale(identifier, unit or (entry.unit if entry else None), chosen_units())


def day(value: date, template: str = "{date}") -> str:
    return formatted(value, preferences.pattern(template))


def moment(instant: int, zone: str, template: str = "D {date}, {time}") -> str:
    return formatted(to_datetime(instant, zone), preferences.pattern(template))


def period(start: int, until: int, zone: str, template: str = "D {date}, {time}") -> str:
    """When something happened. `until` is 0, or the end of the bucket that is all we know of its time."""
    if until - start < DAY - HOUR:
        return moment(start, zone, template) + (f" to {time(until, zone)}" if until else "")
    without_time = template.removesuffix("{time}").removesuffix(", ")
    return moment((start + until) // 2, zone, without_time) if without_time else "That day"


def time(instant: int, zone: str) -> str:
    return moment(instant, zone, "{time}")
