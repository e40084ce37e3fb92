"""Writes alerts as a message, when it is sent and in the language of the channel that gets it."""

from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext

from accounts import preferences
from accounts.access import Access, may
from accounts.models import Person, Preferences
from accounts.pairing import default_base_url
from ingest import display
from ingest.catalog import units
from productapi.text import alerts
from productapi.text.alerts import endings, facts
from productapi.text.alerts.endings import Ending
from productapi.text.alerts.reminders import words as reminder_words
from pulshealth.alerts import reminders, rules, stored, weekly
from pulshealth.models import Alert, Channel, Delivery

MAX_LINES = 10
MAX_TITLES = 3


class Message(NamedTuple):
    """The subject and the lines may hold anybody's text."""

    subject: str
    lines: list[str]
    link: str
    caution: str


def about(channel: Channel, deliveries: list[Delivery]) -> Message:
    """Returns one message. The deliveries are all about one person."""
    newest = deliveries[-1].alert
    newest_facts = stored.facts_of(newest)
    with preferences.activated(_preferences_of(channel)):
        if isinstance(newest_facts, facts.WeeklySummary) and newest.person:
            titles = [alerts.words(newest_facts, newest.person.zone).title]
            lines = weekly.lines(channel, newest.person, newest_facts.monday)
        else:
            titles, lines = _titles_and_lines(channel, deliveries)
        name = str(newest.person or gettext("PulsHealth server"))
        subject = gettext("%(name)s: %(titles)s")
        if len(titles) > MAX_TITLES:
            subject = gettext("%(name)s: %(titles)s, and more")
        subject %= {"name": name, "titles": ", ".join(titles[:MAX_TITLES])}
        return _message(channel, subject, [name, *lines], _page(channel, newest))


def reminder(
    channel: Channel, person: Person, deliveries: list[Delivery], unlogged: reminders.Unlogged
) -> Message:
    """Returns one message, with a line for each time of day."""
    lines = []
    with preferences.activated(_preferences_of(channel)):
        for delivery in deliveries:
            due = reminders.facts_of(delivery.alert)
            words = reminder_words(due, person.zone, unlogged.medicines[due.time_us], unlogged.is_late)
            lines.append(f"{words.text} {words.detail}" if channel.with_readings else words.text)
        subject = gettext("%(name)s: %(titles)s") % {"name": person, "titles": words.title}
        return _message(channel, subject, [str(person), *lines], deliveries[-1].alert.link)


def for_test(channel: Channel) -> Message:
    """Returns a test message. One to a login's own address has the code that confirms it."""
    with preferences.activated(_preferences_of(channel)):
        if channel.login_id:
            text = gettext("To get alerts here, enter this code in the console: %(code)s")
            text %= {"code": channel.code}
            path = reverse("admin:own_alerts")
        else:
            text = gettext("Alerts will arrive here.")
            path = reverse("admin:alerts")
        return _message(channel, gettext("PulsHealth: a test"), [text], path)


def _message(channel: Channel, subject: str, lines: list[str], path: str) -> Message:
    url = urlsplit(settings.PULS_CONSOLE_URL or channel.origin or default_base_url(settings.PULS_BIND))
    caution = gettext("Phones sync late. This is not an emergency service or a medical device.")
    return Message(subject, lines, f"{url.scheme}://{url.netloc}{path}", caution)


def _preferences_of(channel: Channel) -> Preferences:
    """Those of the channel's login. Without any, dates and times are as is usual in its language."""
    saved = Preferences.objects.filter(login=channel.login_id).first()
    if saved is None:
        return preferences.in_language(channel.language)
    saved.language = saved.language or channel.language
    return saved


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


def _titles_and_lines(channel: Channel, deliveries: list[Delivery]) -> tuple[list[str], list[str]]:
    # A reading that several rules have matched is named once, by the last of them.
    by_reading = {_identity(delivery): delivery for delivery in deliveries}
    distinct = sorted(by_reading.values(), key=lambda delivery: delivery.pk)
    titles = list(dict.fromkeys(_title(delivery) for delivery in distinct))

    # The newest, and of each kind the one that is furthest beyond its limit.
    worst = {}
    for delivery in sorted(distinct, key=lambda delivery: delivery.alert.excess):
        worst[_kind(delivery.alert)] = delivery
    listed = sorted({*distinct[-MAX_LINES:], *worst.values()}, key=lambda delivery: delivery.pk)
    lines = [_line(channel, delivery) for delivery in listed]
    if len(listed) < len(distinct):
        lines.append(gettext("There are more in the console."))
    return titles, lines


def _kind(alert: Alert) -> object:
    """The same for alerts that are about the same thing."""
    about = stored.facts_of(alert)
    if isinstance(about, facts.Reading):
        return about.subject, about.days, about.is_correction
    if isinstance(about, facts.Dose):
        return alert.code
    return alert.key


def _identity(delivery: Delivery) -> object:
    """The same for deliveries about one measured value."""
    reading = stored.facts_of(delivery.alert)
    if not isinstance(reading, facts.Reading) or reading.value is None:
        return delivery.pk
    value: object = (reading.identifier, reading.value)
    if reading.systolic is not None or reading.diastolic is not None:
        value = (reading.systolic, reading.diastolic)
    return delivery.ending, reading.start_us, value, reading.reason in ("change", "trend")


def _title(delivery: Delivery) -> str:
    title = stored.words_of(delivery.alert).title
    if delivery.ending:
        return endings.title(Ending(delivery.alert.end_code), title)
    return title


def _line(channel: Channel, delivery: Delivery) -> str:
    alert = delivery.alert
    words = stored.words_of(alert, None if channel.login_id else _shared_units(alert))
    if delivery.ending and alert.lasting:
        return endings.of_condition(Ending(alert.end_code), words.title)
    parts = [words.text]
    if channel.with_readings:
        parts.append(words.detail)
    if delivery.ending:
        parts.append(endings.reason(Ending(alert.end_code)))
    return " ".join(parts)


def _shared_units(alert: Alert) -> units.Choice | None:
    """Those of the login that saved the rule, or else of the person's login, or else of an admin."""
    if not alert.person:
        return None
    for rule in rules.of(alert.person):
        if rule.key == alert.rule and rule.units:
            return units.Choice(**rule.units)
    saved = Preferences.objects.filter(Q(login=alert.person.login_id) | Q(login__is_superuser=True))
    with preferences.activated(saved.order_by("login__is_superuser", "pk").first() or Preferences()):
        return display.chosen_units()
