"""Alerts for doses that nobody logs, and for a regular medicine that stops or loses one of its daily doses.

Time raises these, not a new sample, so `readings.py` would never see them.
"""

from collections.abc import Iterator
from datetime import date

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest import display
from ingest.instants import MINUTE, local_day
from productapi.queries import medicine_changes, medicines
from productapi.queries.medicines import Course, Dose
from productapi.queries.ranges import last_days, now
from productapi.text.doses import status_text
from pulshealth.alerts import recipients, rules
from pulshealth.models import Alert, Rule

# Time to answer the reminder.
GRACE = 45 * MINUTE
NEWS_DAYS = 7


def check(person: Person) -> None:
    """Raises each new alert once, and ends those that no longer hold."""
    (rule,) = (rule for rule in rules.of(person) if rule.kind == Rule.Kind.SKIPPED)
    if not rule.enabled:
        return
    earlier = list(Alert.objects.filter(person=person, rule=rule.key, facts__isnull=True))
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
        if dose.status != medicines.NOT_LOGGED:
            continue
        key = f"{_dose_prefix(person, course)}{dose.time_us}"
        if dose.is_undone:
            # An earlier alert about this dose may have ended with "logged since".
            key += f":{dose.deciding_id}"
        text = f"A dose was not logged: {display.moment(dose.time_us, person.zone)} ({person.zone})."
        yield Alert(key=key, title="Dose not logged", text=text, reading=str(course))

    if course.has_stopped and course.is_current:
        since = display.day(date.fromordinal(course.days[-1]))
        yield Alert(
            key=_stop_key(person, course.doses[-1]),
            title="A regular medicine has no entries",
            text=f"A regular medicine has had no entry since {since}, though the phone has synced.",
            reading=str(course),
        )
    if fewer := medicine_changes.fewer_doses_lately(course):
        yield Alert(
            key=f"fewer:{person.pk}:{course.key}:{fewer.date}",
            title="A regular medicine has fewer doses a day",
            text=(
                f"After {display.day(fewer.date)}, a regular medicine has had entries for "
                f"{fewer.doses_per_day} of its {fewer.doses_per_day_before} daily doses."
            ),
            reading=str(course),
        )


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
        if dose and dose.status != medicines.NOT_LOGGED:
            _end(alert, "logged since", f"It has since been logged as {status_text(dose.status)}.")
        elif course.ended_on and local_day(time_us, person.zone) > course.ended_on:
            _end(alert, "course ended", "The course had ended by then.", tell=False)


def _end_stop_alerts(person: Person, course: Course, open_alerts: list[Alert]) -> None:
    by_key = {alert.key: alert for alert in open_alerts}
    for dose in course.doses:
        alert = by_key.get(_stop_key(person, dose))
        if alert and dose is not course.doses[-1]:
            _end(alert, "logged since", "It has had entries again since.")
        elif alert and course.ended_on:
            _end(alert, "course ended", "The course has since been marked as ended.")


def _end(alert: Alert, ended_as: str, outcome: str, tell: bool = True) -> None:
    with transaction.atomic():
        recipients.end(alert, ended_as, outcome, tell=tell)


def _dose_prefix(person: Person, course: Course) -> str:
    return f"dose:{person.pk}:{course.key}:"


def _stop_key(person: Person, last_dose: Dose) -> str:
    return f"stopped:{person.pk}:{last_dose.sample_id}"
