"""Alerts for doses that nobody logs, and for a regular medicine that stops.

Time raises these, not a new sample, so `readings.py` would never see them.
"""

from collections.abc import Iterator
from datetime import date

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest import display
from ingest.instants import MINUTE
from productapi.queries import medicines
from productapi.queries.ranges import last_days, now
from pulshealth.alerts import recipients, rules
from pulshealth.models import Alert, Rule

# Time to answer the reminder.
GRACE = 45 * MINUTE
NEWS_DAYS = 7


def check(person: Person) -> None:
    (rule,) = (rule for rule in rules.of(person) if rule.kind == Rule.Kind.SKIPPED)
    if not rule.enabled:
        return
    earlier = {one.key: one for one in Alert.objects.filter(person=person, rule=rule.key, facts__isnull=True)}
    courses = medicines.around(person, last_days(person, NEWS_DAYS))
    for alert in _alerts(person, courses):
        if alert.key not in earlier:
            alert.person, alert.rule, alert.link = (
                person,
                rule.key,
                reverse("admin:medicines", args=[person.pk]),
            )
            with transaction.atomic():
                alert.save()
                for channel in recipients.of_rule(rule):
                    recipients.queue(alert, channel, timezone.now())
    for course in courses:
        for dose in course.doses:
            raised = earlier.get(_key(person, course, dose))
            if raised and not raised.ended_at and dose.status != medicines.NOT_LOGGED:
                with transaction.atomic():
                    recipients.end(
                        raised, "logged since", f"It has since been logged as {dose.status}.", tell=True
                    )


def _alerts(person: Person, courses: list[medicines.Course]) -> Iterator[Alert]:
    recent = last_days(person, NEWS_DAYS).span(person.zone)._replace(end=now() - GRACE)
    for course in courses:
        for dose in course.within(recent):
            if dose.status == medicines.NOT_LOGGED:
                text = f"A dose was not logged: {display.moment(dose.time_us, person.zone)} ({person.zone})."
                yield Alert(
                    key=_key(person, course, dose), title="Dose not logged", text=text, reading=str(course)
                )
        if course.has_stopped and course.is_current:
            since = display.day(date.fromordinal(course.days[-1]))
            yield Alert(
                key=f"stopped:{person.pk}:{course.doses[-1].sample_id}",
                title="A regular medicine has no entries",
                text=f"A regular medicine has had no entry since {since}, though the phone has synced.",
                reading=str(course),
            )


def _key(person: Person, course: medicines.Course, dose: medicines.Dose) -> str:
    return f"dose:{person.pk}:{course.key}:{dose.time_us}"
