"""The weekly summary. It is queued like an alert, and written for each recipient when it is sent."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext

from accounts.access import Access, may
from accounts.models import Person
from ingest import display
from ingest.instants import from_datetime
from ingest.merge.rows import grouped
from productapi import findings
from productapi.findings import silence
from productapi.queries import care, syncing
from productapi.queries.ranges import Days, today
from productapi.text import topics
from productapi.text.alerts import facts
from productapi.text.dates import ago
from productapi.text.findings import words as finding_words
from pulshealth.alerts import recipients, stored
from pulshealth.models import Alert, Channel, Delivery

# After midnight, in the person's zone.
SENT_AT = timedelta(hours=8)
MAX_NOTES = 10


def check(person: Person) -> None:
    """Each Monday. Who has not had this week's, because they are new or the server was off, gets it now."""
    shifted = timezone.now().astimezone(ZoneInfo(person.zone)) - SENT_AT
    monday = shifted.date() - timedelta(shifted.weekday())
    key = f"{Alert.WEEKLY}:{person.pk}:{monday}"
    channels = recipients.own_channels(person, Alert.WEEKLY)
    told = set(Delivery.objects.filter(alert__key=key).values_list("channel", flat=True)) if channels else ()
    if untold := [channel for channel in channels if channel.pk not in told]:
        fields = {"rule": Alert.WEEKLY, **stored.columns(facts.WeeklySummary(monday))}
        with transaction.atomic():
            link = reverse("admin:person", args=[person.pk])
            alert, _ = Alert.objects.get_or_create(person=person, key=key, defaults=fields | {"link": link})
            for channel in untold:
                recipients.queue(alert, channel, timezone.now())


def lines(channel: Channel, person: Person, monday: date) -> list[str]:
    """The summary of the days since the Monday before, with only what the channel may carry."""
    person = recipients.as_seen_by(channel, person)
    days = Days(monday - timedelta(7), today(person))
    sees_records = channel.login is not None and may(channel.login, Access.RECORDS, person)
    dates = {"first": display.day(days.first), "last": display.day(days.last)}
    said = [gettext("From %(first)s to %(last)s.") % dates]
    said += _findings(person, findings.of(person, days, sees_records), channel.with_readings)
    if doses := care.doses(person, days.span(person.zone)):
        counts = {"taken": doses.taken, "skipped": doses.skipped, "not_logged": doses.not_logged}
        said.append(
            gettext("Doses: %(taken)d taken, %(skipped)d skipped, %(not_logged)d not logged.") % counts
        )
    # Said whether or not there are such entries, so that it gives nothing away.
    if person.hides_intimate:
        said.append(
            gettext("Intimate data, which includes some symptoms, is not shared with you and is left out.")
        )
    said.append(_syncing(person))
    return said


def _findings(person: Person, gravest_first: list[findings.Finding], with_readings: bool) -> list[str]:
    said = []
    by_level = grouped(gravest_first, lambda finding: finding.level)
    if "urgent" not in by_level and "watch" not in by_level:
        said.append(gettext("Nothing urgent or to watch was found."))
    notes = by_level.get("note", [])
    for finding in [*by_level.get("urgent", []), *by_level.get("watch", []), *notes[:MAX_NOTES]]:
        words = finding_words(finding, person.zone)
        values = {
            "level": topics.level_name(finding.level),
            "sentence": words.sentence if with_readings else words.discreet,
        }
        said.append(gettext("%(level)s: %(sentence)s") % values)
    if len(notes) > MAX_NOTES:
        said.append(gettext("There are more in the console."))
    return said


def _syncing(person: Person) -> str:
    last_sync = syncing.last_phone_sync(person)
    if not person.last_sync:
        return gettext("No phone has synced.")
    if not last_sync:
        sentence = gettext("No phone has synced. Other data last arrived %(ago)s.")
        return sentence % {"ago": ago(from_datetime(person.last_sync))}
    if silence.now(person):
        return gettext("The phone is not syncing, so recent days are missing.")
    sentence = gettext("The phone is syncing. It last synced %(ago)s.")
    return sentence % {"ago": ago(from_datetime(last_sync))}
