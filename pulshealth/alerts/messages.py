"""Writes alerts as a message, when it is sent and for the channel that gets it."""

from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from accounts import preferences
from accounts.access import Access, may
from accounts.models import Preferences
from accounts.pairing import default_base_url
from ingest import display
from pulshealth.alerts import recipients, weekly
from pulshealth.alerts.matches import Match
from pulshealth.models import Alert, Channel, Delivery

MAX_LINES = 10
CAUTION = "Phones sync late. This is not an emergency service or a medical device."


class Message(NamedTuple):
    """The subject and the lines may hold anybody's text."""

    subject: str
    lines: list[str]
    link: str


def about(channel: Channel, deliveries: list[Delivery]) -> Message:
    """They are all about one person."""
    name, newest = str(deliveries[0].alert.person or "PulsHealth server"), deliveries[-1].alert
    if newest.rule == Alert.WEEKLY and newest.person:
        person = recipients.as_seen_by(channel, newest.person)
        with preferences.activated(preferences_of(channel)):
            summary = weekly.lines(person, newest, channel.with_readings)
        return Message(f"{name}: {newest.title}", [name, *summary], link(channel, newest.link))
    # A reading that several rules have matched is named once, by the last of them.
    distinct = sorted({_reading_of(one): one for one in deliveries}.values(), key=lambda one: one.pk)
    titles = list(dict.fromkeys(map(_title, distinct)))
    # The newest, and of each kind the one that is furthest beyond its limit.
    worst = {one.alert.title: one for one in sorted(distinct, key=lambda one: one.alert.excess)}
    listed = sorted({*distinct[-MAX_LINES:], *worst.values()}, key=lambda one: one.pk)
    with preferences.activated(preferences_of(channel)):
        lines = [_line(channel, one) for one in listed]
    lines += ["There are more in the console."] if len(listed) < len(distinct) else []
    subject = f"{name}: {', '.join(titles[:3])}{', and more' if titles[3:] else ''}"
    return Message(subject, [name, *lines], link(channel, _page(channel, newest)))


def link(channel: Channel, path: str) -> str:
    url = urlsplit(settings.PULS_CONSOLE_URL or channel.origin or default_base_url(settings.PULS_BIND))
    return f"{url.scheme}://{url.netloc}{path}"


def preferences_of(channel: Channel) -> Preferences:
    return Preferences.objects.filter(login=channel.login_id).first() or Preferences()


def _page(channel: Channel, alert: Alert) -> str:
    """A viewer cannot open the pages about tokens and deletions."""
    if (
        alert.lasting
        and alert.person
        and channel.login
        and not may(channel.login, Access.MANAGE, alert.person)
    ):
        return reverse("admin:person", args=[alert.person.pk])
    return alert.link


def _reading_of(delivery: Delivery) -> object:
    if not delivery.alert.facts or (match := Match(**delivery.alert.facts)).value is None:
        return delivery.pk
    return (
        delivery.ending,
        match.start_us,
        match.words or (match.identifier, match.value),
        match.relation == "from",
    )


def _title(delivery: Delivery) -> str:
    return delivery.alert.title + (f" ({delivery.alert.ended_as or 'ended'})" if delivery.ending else "")


def _line(channel: Channel, delivery: Delivery) -> str:
    alert = delivery.alert
    if delivery.ending and alert.lasting:
        return f"{alert.title}. {alert.outcome}" if alert.outcome else f"No longer the case: {alert.title}."
    text, reading = alert.text, alert.reading
    if channel.login_id and alert.facts and alert.person:
        match = Match(**alert.facts)
        text, reading = match.text(alert.person.zone), match.reading(display.chosen_units())
    return f"{text} {reading if channel.with_readings else ''} {alert.outcome if delivery.ending else ''}"
