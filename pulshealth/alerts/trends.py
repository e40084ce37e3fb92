"""Raises one alert for each new trend in vitals or walking."""

from datetime import timedelta

from django.db import transaction

from accounts.models import Person
from ingest import catalog
from ingest.instants import midnight, to_datetime
from productapi.queries import trends
from productapi.text import trends as words
from pulshealth.alerts import readings, rules
from pulshealth.alerts.matches import Match
from pulshealth.models import Alert, Rule

# The day on which a change seems to have begun moves a little as days are added.
_SLACK = timedelta(14)


def check(person: Person) -> None:
    (rule,) = (rule for rule in rules.of(person) if rule.kind == Rule.Kind.TREND)
    for trend in trends.of(person) if rule.enabled else ():
        start, title = midnight(trend.since.toordinal(), person.zone), words.heading(trend)
        earlier = Alert.objects.filter(person=person, rule=rule.key, title=title)
        if catalog.entry_of(trend.identifier).vital and not earlier.filter(
            raised_at__gt=to_datetime(start) - _SLACK
        ):
            match = Match(trend.identifier, title, 0, start, is_lasting=True)
            if not trend.frequency:
                match = match._replace(
                    unit=trend.unit, value=trend.after, limit=trend.before, relation="from"
                )
            with transaction.atomic():
                readings.raise_alert(person, rule, match, at_once=True)
