"""Raises one alert for each new trend in vitals or walking."""

from datetime import timedelta

from django.db import transaction
from msgspec.structs import replace

from accounts.models import Person
from ingest import catalog
from ingest.instants import midnight, to_datetime
from productapi.queries import trends
from productapi.text.alerts.facts import Reading
from pulshealth.alerts import readings, rules, stored
from pulshealth.models import Alert, Rule

# The day on which a change seems to have begun moves a little as days are added.
_SLACK = timedelta(14)


def check(person: Person) -> None:
    (rule,) = (rule for rule in rules.of(person) if rule.kind == Rule.Kind.TREND)
    if not rule.enabled:
        return
    for trend in trends.of(person):
        if not catalog.entry_of(trend.identifier).vital:
            continue
        start = midnight(trend.since.toordinal(), person.zone)
        match = Reading(
            "trend", trend.identifier, 0, start, side=trend.direction, is_frequency=bool(trend.frequency)
        )
        if not trend.frequency:
            match = replace(match, unit=trend.unit, value=trend.after, limit=trend.before)
        if not _was_raised(person, match):
            with transaction.atomic():
                readings.raise_alert(person, rule, match, at_once=True)


def _was_raised(person: Person, trend: Reading) -> bool:
    alerts = Alert.objects.filter(
        person=person,
        rule=Rule.Kind.TREND,
        code="reading",
        identifier=trend.identifier,
        raised_at__gt=to_datetime(trend.start_us) - _SLACK,
    )
    for alert in alerts:
        earlier = stored.reading_of(alert)
        if (earlier.side, earlier.is_frequency) == (trend.side, trend.is_frequency):
            return True
    return False
