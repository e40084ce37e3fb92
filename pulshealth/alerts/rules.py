"""Which rules are in force, and the channels that each sends to."""

from django.conf import settings
from django.db import transaction

from accounts.models import Person
from pulshealth.models import Channel, Rule

Kind = Rule.Kind
_ON_FOR_PEOPLE = (Kind.FALL, Kind.RHYTHM, Kind.FIBRILLATION, Kind.SILENT, Kind.REFUSED, Kind.DELETED)
_OFF_FOR_PEOPLE = (Kind.OUTSIDE, Kind.SKIPPED)
_ON_FOR_THE_SERVER = (Kind.BACKUP, Kind.DISK)


def of(person: Person | None) -> list[Rule]:
    """Whether on or off, the standard ones first. With None, those about the server."""
    standard = (*_ON_FOR_PEOPLE, *_OFF_FOR_PEOPLE) if person else _ON_FOR_THE_SERVER
    defaults = [Rule(person=person, kind=kind, enabled=kind not in _OFF_FOR_PEOPLE) for kind in standard]
    return list({rule.key: rule for rule in (*defaults, *Rule.objects.filter(person=person))}.values())


def channels() -> list[Channel]:
    """The first call with PULS_ALERT_URL set adds its channel. Without the setting, that one is left out."""
    found = [channel for channel in Channel.objects.all() if channel.url or settings.PULS_ALERT_URL]
    if settings.PULS_ALERT_URL and all(channel.url for channel in found):
        with transaction.atomic():
            found.append(Channel.objects.get_or_create(url="", defaults={"name": "Household"})[0])
    return found


def destinations(rule: Rule, available: list[Channel]) -> list[Channel]:
    chosen = [channel for channel in available if channel.pk == rule.channel_id]
    return chosen or [channel for channel in available if channel.household]
