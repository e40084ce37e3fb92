"""Raises an alert when a condition starts, and ends it when the condition is over."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import conditions, recipients, rules, stored
from pulshealth.alerts.notices import Notice
from pulshealth.models import Alert, Dismissal, Rule

KEEP = timedelta(days=365)


def check() -> None:
    holding = set()
    for person in [None, *Person.objects.filter(being_deleted=False)]:
        notices = conditions.of_person(person) if person else conditions.of_server()
        holding |= {notice.key for notice in notices}
        _follow(person, notices)
    # Looking first saves a write transaction, which on SQLite would make a batch wait.
    old = Alert.objects.filter(raised_at__lt=timezone.now() - KEEP).exclude(lasting=True, ended_at=None)
    for rows in (Dismissal.objects.exclude(key__in=holding), old):
        if rows.exists():
            with transaction.atomic():
                rows.delete()


def _follow(person: Person | None, notices: list[Notice]) -> None:
    enabled = {rule.key: rule for rule in rules.of(person) if rule.enabled}
    lasting = Alert.objects.filter(person=person, lasting=True, ended_at=None).prefetch_related("deliveries")
    raised = {alert.key: alert for alert in lasting}
    for notice in notices:
        alert = raised.pop(notice.key, None)
        if notice.rule not in enabled:
            if alert and notice.rule:
                with transaction.atomic():
                    recipients.end(alert, Ending.RULE_OFF)
            continue
        is_worse = alert and notice.has_outgrown(alert.excess)
        told = {delivery.channel_id for delivery in alert.deliveries.all()} if alert and not is_worse else ()
        rule = enabled[notice.rule]
        untold = [one for one in recipients.of_rule(rule, rule.identifier) if one.pk not in told]
        if untold or is_worse or not alert:
            with transaction.atomic():
                if alert and is_worse:
                    recipients.end(alert, Ending.GROWN)
                alert = _raise(person, rule, notice, None if is_worse else alert)
                for channel in untold:
                    recipients.queue(alert, channel, timezone.now())
    for alert in raised.values():
        with transaction.atomic():
            recipients.end(alert, conditions.ending_of(alert))


def _raise(person: Person | None, rule: Rule, notice: Notice, alert: Alert | None) -> Alert:
    """With an alert, its facts are brought up to date for those who are told late."""
    page = reverse("admin:person", args=[person.pk]) if person else reverse("admin:index")
    alert = alert or Alert(person=person, key=notice.key, rule=notice.rule, excess=notice.size, lasting=True)
    assert notice.condition, "a notice with a rule is made by Notice.of"
    columns = stored.columns(notice.condition)
    alert.code = columns["code"]
    alert.facts = columns["facts"]
    alert.link = notice.link or page
    alert.identifier = rule.identifier
    alert.save()
    return alert
