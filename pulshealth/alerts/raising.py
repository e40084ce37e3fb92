"""Turns readings and conditions into alerts, and queues their deliveries in the same transaction."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest import display
from ingest.instants import local_date
from pulshealth.alerts import conditions, rules
from pulshealth.alerts.notices import Notice
from pulshealth.alerts.readings import Arrivals, Match
from pulshealth.models import Alert, AlertCursor, Channel, Delivery, Dismissal, Rule

GATHER = timedelta(hours=1)
KEEP = timedelta(days=365)


def check_readings(person: Person) -> None:
    """Each sample is checked once, against the rules in force when it arrives."""
    after = AlertCursor.objects.filter(person=person).values_list("sample_id", flat=True).first() or 0
    arrivals, available = Arrivals(person, after), rules.channels()
    if not arrivals.ids:
        return
    matches: dict[tuple[int, str], Match] = {}
    matched_by: dict[tuple[int, str], list[Rule]] = defaultdict(list)
    for rule in filter(lambda rule: rule.enabled, rules.of(person)):
        for match in arrivals.matching(rule):
            matches.setdefault((match.start_us, match.what), match)
            matched_by[match.start_us, match.what].append(rule)
    with transaction.atomic():
        for identity in sorted(matches):
            _raise_reading(person, matches[identity], matched_by[identity], available)
        AlertCursor.objects.update_or_create(person=person, defaults={"sample_id": arrivals.last})


def _raise_reading(person: Person, match: Match, matched_by: list[Rule], available: list[Channel]) -> None:
    channels = {channel for rule in matched_by for channel in rules.destinations(rule, available)}
    facts = {
        "person": person,
        "title": match.title,
        "text": f"{match.title}: {display.moment(match.start_us, person.zone)}.",
        "reading": match.reading,
        "excess": match.excess,
        # A reading that crosses a further limit is news of its own.
        "topic": " ".join([match.title, *sorted({rule.key for rule in matched_by})]),
        "link": reverse("admin:day", args=[person.pk, local_date(match.start_us, person.zone)]),
    }
    key = f"reading:{person.pk}:{match.start_us}:{match.what}"
    alert, is_new = Alert.objects.get_or_create(key=key, ended_at=None, defaults=facts)
    for channel in channels if is_new else ():
        _queue(alert, channel, _gathered_time(alert, channel))


def _gathered_time(alert: Alert, channel: Channel) -> datetime:
    """Now, unless a message about the same thing went out in the last hour or is still waiting."""
    now = timezone.now()
    alike = Delivery.objects.filter(channel=channel, alert__person=alert.person, alert__topic=alert.topic)
    last = alike.filter(due_at__gt=now - GATHER).last()
    if last is None:
        return now
    return last.due_at if last.next_try else last.due_at + GATHER


def check_conditions() -> None:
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
    """Raise the conditions that have started, and end those that are over."""
    available, enabled = rules.channels(), {rule.key: rule for rule in rules.of(person) if rule.enabled}
    lasting = Alert.objects.filter(person=person, lasting=True, ended_at=None).prefetch_related("deliveries")
    raised = {alert.key: alert for alert in lasting}
    for notice in notices:
        alert = raised.pop(notice.key, None)
        if notice.rule not in enabled:
            continue
        told = {delivery.channel_id for delivery in alert.deliveries.all()} if alert else set()
        untold = [one for one in rules.destinations(enabled[notice.rule], available) if one.pk not in told]
        if untold or not alert:
            with transaction.atomic():
                alert = alert or _raise_condition(person, notice)
                for channel in untold:
                    _queue(alert, channel, timezone.now())
    for alert in raised.values():
        with transaction.atomic():
            Alert.objects.filter(pk=alert.pk).update(
                ended_at=timezone.now(), outcome=conditions.outcome(alert)
            )
            for channel in Channel.objects.filter(delivery__alert=alert):
                _queue(alert, channel, timezone.now(), ending=True)


@transaction.atomic
def remove_channel(channel: Channel) -> None:
    """The readings that were waiting for it go to the household instead. So will its rules' alerts."""
    waiting = Delivery.objects.filter(channel=channel, next_try__isnull=False)
    household = [one for one in rules.channels() if one.household and one != channel]
    for delivery in waiting.filter(alert__lasting=False).select_related("alert"):
        for other in household:
            _queue(delivery.alert, other, timezone.now())
    waiting.update(next_try=None)
    channel.delete()


def _raise_condition(person: Person | None, notice: Notice) -> Alert:
    page = reverse("admin:person", args=[person.pk]) if person else reverse("admin:index")
    return Alert.objects.create(
        person=person,
        key=notice.key,
        title=notice.title,
        text=notice.text,
        reading=notice.detail,
        link=notice.link or page,
        lasting=True,
    )


def _queue(alert: Alert, channel: Channel, due: datetime, ending: bool = False) -> None:
    Delivery.objects.get_or_create(
        alert=alert, channel=channel, ending=ending, defaults={"due_at": due, "next_try": due}
    )
