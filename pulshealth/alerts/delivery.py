"""Sends a channel's waiting alerts, and retries those that fail."""

import logging
from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import Person
from database.locks import holding
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import messages, recipients, reminders
from pulshealth.alerts.sending import NotSent, send
from pulshealth.models import Alert, Channel, Delivery

log = logging.getLogger("pulshealth.alerts")

FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=10), timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=1)


def deliver(channel: Channel) -> None:
    """One message a person, with their summary and their reminders apart.

    A crash before it is marked as sent repeats it.
    """
    with holding(f"channel-{channel.pk}") as alone:
        waiting = Delivery.objects.filter(channel=channel, next_try__isnull=False, due_at__lte=timezone.now())
        # Those that are resting go along with any that is due, so that an end never overtakes its start.
        if not alone or not waiting.filter(next_try__lte=timezone.now()).exists():
            return
        by_person = defaultdict(list)
        for delivery in waiting.select_related("alert__person"):
            by_person[delivery.alert.person_id, _choice_for(delivery.alert)].append(delivery)
        for due in by_person.values():
            deliveries = _drop_unwanted(channel, due)
            if not deliveries:
                continue
            first = deliveries[0].alert
            if first.rule == Alert.REMINDER and first.person:
                _remind(channel, first.person, deliveries)
            else:
                _send(channel, deliveries, messages.about(channel, deliveries))


def _send(channel: Channel, deliveries: list[Delivery], message: messages.Message) -> None:
    try:
        send(channel, message)
    except NotSent as failure:
        log.warning("an alert was not delivered to channel %d", channel.pk)
        _record(channel, deliveries, str(failure))
    else:
        _record(channel, deliveries, "")


def _remind(channel: Channel, person: Person, deliveries: list[Delivery]) -> None:
    """Send the reminders whose doses are still not logged and not too old, and cancel the others."""
    unlogged = reminders.unlogged(channel, person)
    wanted, cancelled = [], []
    for delivery in deliveries:
        if reminders.facts_of(delivery.alert).time_us in unlogged.medicines:
            wanted.append(delivery)
        else:
            cancelled.append(delivery.pk)
    if cancelled:
        # The error of an earlier try stays, since it says why the reminder never came.
        with transaction.atomic():
            Delivery.objects.filter(pk__in=cancelled).update(next_try=None)
    if wanted:
        _send(channel, wanted, messages.reminder(channel, person, wanted, unlogged))


def _drop_unwanted(channel: Channel, deliveries: list[Delivery]) -> list[Delivery]:
    """Cancel those that the channel may no longer get, and return the others. They are about one person."""
    by_type = {delivery.alert.identifier: delivery.alert for delivery in deliveries}
    unwanted = {identifier for identifier, alert in by_type.items() if not _is_wanted(channel, alert)}
    if unwanted:
        cancelled = [delivery.pk for delivery in deliveries if delivery.alert.identifier in unwanted]
        with transaction.atomic():
            Delivery.objects.filter(pk__in=cancelled).update(next_try=None, error="")
    return [delivery for delivery in deliveries if delivery.alert.identifier not in unwanted]


def _is_wanted(channel: Channel, alert: Alert) -> bool:
    """A login's messages end with its grant, its choice or the login itself."""
    if not alert.person:
        return not channel.login_id
    if channel.login_id and channel not in recipients.own_channels(alert.person, _choice_for(alert)):
        return False
    return recipients.may_carry(channel, alert.person, alert.identifier)


def _choice_for(alert: Alert) -> str:
    return alert.rule if alert.rule in (Alert.WEEKLY, Alert.REMINDER) else "alerts"


@transaction.atomic
def _record(channel: Channel, deliveries: list[Delivery], error: str) -> None:
    now = timezone.now()
    for delivery in deliveries:
        rest = min(FIRST_RETRY * 2 ** min(delivery.attempts, 20), LONGEST_RETRY)
        is_over = not error or now - delivery.due_at > GIVE_UP_AFTER
        delivery.next_try, delivery.sent_at = None if is_over else now + rest, None if error else now
        delivery.attempts, delivery.error = delivery.attempts + 1, error
        if not error:
            delivery.sent_to = channel.name
    changed = ["next_try", "sent_at", "sent_to", "attempts", "error"]
    Delivery.objects.bulk_update(deliveries, changed, batch_size=100)
    # Those that ended while they were being sent.
    for alert in Alert.objects.filter(pk__in=[one.alert_id for one in deliveries if not one.ending]).exclude(
        ended_at=None
    ):
        if error:
            Delivery.objects.filter(alert=alert, ending=False).update(next_try=None)
        elif Ending(alert.end_code).is_told and deliveries[0].channel:
            recipients.queue(alert, deliveries[0].channel, now, ending=True)
