"""Alerts for doses that nobody logs, and for a regular medicine that stops or loses one of its daily doses.

Time raises these, not a new sample, so `readings.py` would never see them.
"""

from collections.abc import Iterator
from datetime import date

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest.care.entries import NOT_LOGGED, SKIPPED, TAKEN, Dose
from ingest.instants import MINUTE, local_day
from productapi.queries import medicine_changes, medicines
from productapi.queries.course import Course
from productapi.queries.ranges import last_days, now
from productapi.text.alerts import facts
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import recipients, rules, stored
from pulshealth.models import Alert, Rule

# Time to answer the reminder.
GRACE = 45 * MINUTE
NEWS_DAYS = 7
_LOGGED_AS = {TAKEN: Ending.LOGGED_TAKEN, SKIPPED: Ending.LOGGED_SKIPPED}


def check(person: Person) -> None:
    """Raises each new alert once, and ends those that no longer hold."""
    (rule,) = (rule for rule in rules.of(person) if rule.kind == Rule.Kind.SKIPPED)
    if not rule.enabled:
        return
    earlier = list(Alert.objects.filter(person=person, rule=rule.key).exclude(code="reading"))
    earlier_keys = {alert.key for alert in earlier}
    open_alerts = [alert for alert in earlier if not alert.ended_at]
    for course in medicines.around(person, last_days(person, NEWS_DAYS)):
        for alert in _alerts(person, course):
            if alert.key not in earlier_keys:
                _raise(person, rule, alert)
        _end_dose_alerts(person, course, open_alerts)
        _end_stop_alerts(person, course, open_alerts)


def _alerts(person: Person, course: Course) -> Iterator[Alert]:
    recent = last_days(person, NEWS_DAYS).span(person.zone)._replace(end=now() - GRACE)
    for dose in course.within(recent):
        if dose.status != NOT_LOGGED:
            continue
        key = f"{_dose_prefix(person, course)}{dose.time_us}"
        if dose.is_undone:
            # An earlier alert about this dose may have ended with "logged since".
            key += f":{dose.deciding_id}"
        yield Alert(key=key, **stored.columns(facts.DoseNotLogged(str(course), dose.time_us)))

    if course.has_stopped and course.is_current:
        stopped = facts.MedicineStopped(str(course), date.fromordinal(course.days[-1]))
        yield Alert(key=_stop_key(person, course.doses[-1]), **stored.columns(stopped))
    if change := medicine_changes.fewer_doses_lately(course):
        fewer = facts.FewerDoses(
            str(course), change.date, change.doses_per_day or 0, change.doses_per_day_before or 0
        )
        yield Alert(key=f"fewer:{person.pk}:{course.key}:{change.date}", **stored.columns(fewer))


def _raise(person: Person, rule: Rule, alert: Alert) -> None:
    alert.person = person
    alert.rule = rule.key
    alert.link = reverse("admin:medicines", args=[person.pk])
    with transaction.atomic():
        alert.save()
        for channel in recipients.of_rule(rule):
            recipients.queue(alert, channel, timezone.now())


def _end_dose_alerts(person: Person, course: Course, open_alerts: list[Alert]) -> None:
    prefix = _dose_prefix(person, course)
    scheduled = {dose.time_us: dose for dose in course.doses}
    for alert in open_alerts:
        if not alert.key.startswith(prefix):
            continue
        time_us = int(alert.key.removeprefix(prefix).partition(":")[0])
        dose = scheduled.get(time_us)
        if dose and dose.status != NOT_LOGGED:
            _end(alert, _LOGGED_AS.get(dose.status, Ending.LOGGED))
        elif course.ended_on and local_day(time_us, person.zone) > course.ended_on:
            _end(alert, Ending.AFTER_COURSE)


def _end_stop_alerts(person: Person, course: Course, open_alerts: list[Alert]) -> None:
    by_key = {alert.key: alert for alert in open_alerts}
    for dose in course.doses:
        alert = by_key.get(_stop_key(person, dose))
        if alert and dose is not course.doses[-1]:
            _end(alert, Ending.ENTRIES_AGAIN)
        elif alert and course.ended_on:
            _end(alert, Ending.COURSE_ENDED)


def _end(alert: Alert, ending: Ending) -> None:
    with transaction.atomic():
        recipients.end(alert, ending)


def _dose_prefix(person: Person, course: Course) -> str:
    return f"dose:{person.pk}:{course.key}:"


def _stop_key(person: Person, last_dose: Dose) -> str:
    return f"stopped:{person.pk}:{last_dose.sample_id}"
