"""Which channels an alert goes to, and putting it in their queues."""

from copy import copy
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.access import Access, allowed_people
from accounts.models import Person
from productapi.queries import types
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import rules
from pulshealth.models import Alert, Channel, Delivery, Rule, Subscription


def shared_channels() -> list[Channel]:
    """Those of the admins. The first call with PULS_ALERT_URL set adds its channel."""
    found = [one for one in Channel.objects.filter(login=None) if one.url or settings.PULS_ALERT_URL]
    if settings.PULS_ALERT_URL and all(channel.url for channel in found):
        with transaction.atomic():
            defaults = {"name": Channel.DEFAULT_NAME}
            found.append(Channel.objects.get_or_create(url="", login=None, defaults=defaults)[0])
    return found


def all_channels() -> list[Channel]:
    return [*shared_channels(), *Channel.objects.exclude(login=None).select_related("login", "relay")]


def own_channels(person: Person, wanted: str = "alerts") -> list[Channel]:
    """The confirmed channels of the logins that have chosen this field of Subscription for the person."""
    logins = Subscription.objects.filter(person=person, **{wanted: True}).values("login")
    found = Channel.objects.filter(login__in=logins, tested_at__isnull=False).select_related("login", "relay")
    return [channel for channel in found if may_hear(channel, person)]


def may_hear(channel: Channel, person: Person) -> bool:
    return not channel.login or allowed_people(channel.login, Access.VIEW).filter(pk=person.pk).exists()


def as_seen_by(channel: Channel, person: Person) -> Person:
    """A copy of the person that hides what this channel must not carry.

    Nobody knows who reads a shared channel, so none carries intimate data.
    """
    seen = copy(person)
    seen.hides_intimate = True
    if channel.login:
        for viewed in allowed_people(channel.login, Access.VIEW).filter(pk=person.pk):
            seen.hides_intimate = viewed.hides_intimate
    return seen


def may_carry(channel: Channel, person: Person, identifier: str) -> bool:
    """Whether the channel may get an alert about this type of the person's. An alert may have no type."""
    return not identifier or types.may_see(as_seen_by(channel, person), identifier)


def of_rule(rule: Rule, identifier: str = "") -> list[Channel]:
    """The channels for the rule's alert about this type. A rule's own channel gets it alone, if it may."""
    shared = shared_channels()
    chosen = [channel for channel in shared if channel.pk == rule.channel_id]
    usual = [channel for channel in shared if channel.household]
    if not rule.person:
        return chosen or usual
    for channels in (chosen, usual + own_channels(rule.person)):
        allowed = [channel for channel in channels if may_carry(channel, rule.person, identifier)]
        if allowed:
            return allowed
    return []


def told_of(person: Person) -> list[Channel]:
    """The channels that get any of the person's alerts."""
    by_destination = {rule.channel_id: rule for rule in rules.of(person) if rule.enabled}
    return list(dict.fromkeys(channel for rule in by_destination.values() for channel in of_rule(rule)))


def queue(alert: Alert, channel: Channel, due: datetime, ending: bool = False) -> None:
    Delivery.objects.get_or_create(
        alert=alert, channel=channel, ending=ending, defaults={"due_at": due, "next_try": due}
    )


def end(alert: Alert, ending: Ending) -> None:
    """End the alert and drop what is waiting. If the ending is one to tell, those who got it are told."""
    now = timezone.now()
    Alert.objects.filter(pk=alert.pk).update(ended_at=now, end_code=ending)
    if ending.is_told:
        for channel in list(Channel.objects.filter(delivery__alert=alert, delivery__sent_at__isnull=False)):
            queue(alert, channel, now, ending=True)
    waiting = Delivery.objects.filter(alert=alert, next_try__isnull=False, ending=False)
    waiting.update(next_try=None, error="")


@transaction.atomic
def remove_channel(channel: Channel) -> None:
    """A shared one's waiting readings go to the household instead. So will its rules' alerts."""
    waiting = Delivery.objects.filter(channel=channel, next_try__isnull=False)
    household = [one for one in shared_channels() if one.household and one != channel and not channel.login]
    for delivery in waiting.filter(alert__lasting=False, ending=False).select_related("alert"):
        for other in household:
            queue(delivery.alert, other, timezone.now())
    waiting.update(next_try=None)
    channel.delete()
