"""Names, values, dates and times as the current login wants them. See `accounts.preferences`."""

from datetime import date

from django.utils.dateformat import format as formatted
from django.utils.translation import gettext, pgettext

from accounts import preferences
from ingest import catalog
from ingest.catalog import units
from ingest.instants import DAY, HOUR, to_datetime


def type_name(identifier: str) -> str:
    """The catalog, queries and findings have English names. They are translated when they are shown."""
    return pgettext("type", catalog.display_name(identifier))


def label(english: str) -> str:
    """A category's value, such as Mild."""
    return pgettext("label", english)


def sport(activity_type: str | None) -> str:
    return pgettext("sport", catalog.sport_name(activity_type or "–"))


def lab_name(english: str) -> str:
    """A test that the catalog lacks keeps the name that its lab gave."""
    return pgettext("lab", english)


def chosen_units() -> units.Choice:
    own = preferences.current()
    return units.Choice(own.system == "us", own.weight, own.glucose, own.energy)


def scale(identifier: str, unit: str | None = None) -> units.Scale:
    """`unit` is needed only for a type outside the catalog."""
    entry = catalog.entries().get(identifier)
    return units.display_scale(identifier, unit or (entry.unit if entry else None), chosen_units())


def day(value: date, template: str = "{date}") -> str:
    return formatted(value, preferences.pattern(template))


def moment(instant: int, zone: str, template: str = "{weekday} {date}, {time}") -> str:
    return formatted(to_datetime(instant, zone), preferences.pattern(template))


def period(start: int, until: int, zone: str, template: str = "{weekday} {date}, {time}") -> str:
    """When something happened. `until` is 0, or the end of the bucket that is all we know of its time."""
    if not until:
        return moment(start, zone, template)
    if until - start < DAY - HOUR:
        return span(moment(start, zone, template), time(until, zone))
    without_time = template.removesuffix("{time}").removesuffix(", ")
    return moment((start + until) // 2, zone, without_time) if without_time else gettext("That day")


def span(first: str, last: str) -> str:
    """Two dates, times or values as a range."""
    return gettext("%(first)s to %(last)s") % {"first": first, "last": last}


def time(instant: int, zone: str) -> str:
    return moment(instant, zone, "{time}")
