"""Writes a channel's waiting alerts as messages, sends them, and retries those that fail."""

import logging
from collections import defaultdict
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.pairing import default_base_url
from database.locks import holding
from pulshealth.alerts.sending import NotSent, send
from pulshealth.models import Channel, Delivery

log = logging.getLogger("pulshealth.alerts")

FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=10), timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=1)
MAX_LINES = 10
CAUTION = "Phones sync late. This is not an emergency service or a medical device."


def deliver(channel: Channel) -> None:
    """One message for each person. It is marked as sent afterwards, so a crash in between repeats it."""
    with holding(f"channel-{channel.pk}") as alone:
        waiting = Delivery.objects.filter(channel=channel, next_try__isnull=False, due_at__lte=timezone.now())
        # Those that are resting go along with any that is due, so that an end never overtakes its start.
        if not alone or not waiting.filter(next_try__lte=timezone.now()).exists():
            return
        by_person = defaultdict(list)
        for delivery in waiting.select_related("alert__person"):
            by_person[delivery.alert.person_id].append(delivery)
        for deliveries in by_person.values():
            try:
                send(channel, *_message(channel, deliveries))
            except NotSent as failure:
                log.warning("an alert was not delivered to channel %d", channel.pk)
                _record(deliveries, str(failure))
            else:
                _record(deliveries, "")


def origin(channel: Channel) -> str:
    """The scheme and host of a message's links."""
    url = urlsplit(settings.PULS_CONSOLE_URL or channel.origin or default_base_url(settings.PULS_BIND))
    return f"{url.scheme}://{url.netloc}"


def _message(channel: Channel, deliveries: list[Delivery]) -> tuple[str, str]:
    newest = deliveries[-1].alert
    name = _one_line(str(newest.person or "PulsHealth server"))
    titles = list(dict.fromkeys(map(_title, deliveries)))
    subject = f"{name}: {', '.join(titles[:3])}{', and more' if titles[3:] else ''}"
    # The newest, and of each kind the one that is furthest beyond its limit.
    worst = {one.alert.title: one for one in sorted(deliveries, key=lambda one: one.alert.excess)}
    listed = sorted({*deliveries[-MAX_LINES:], *worst.values()}, key=lambda one: one.pk)
    lines = [_line(channel, one) for one in listed]
    lines += ["There are more in the console."] if len(listed) < len(deliveries) else []
    body = [name, *map(_one_line, lines), "", origin(channel) + newest.link, "", CAUTION]
    return _one_line(subject), "\n".join(body)


def _title(delivery: Delivery) -> str:
    end = " (no longer watched)" if delivery.alert.outcome else " (ended)"
    return delivery.alert.title + (end if delivery.ending else "")


def _line(channel: Channel, delivery: Delivery) -> str:
    alert = delivery.alert
    if delivery.ending:
        return f"{alert.title}. {alert.outcome}" if alert.outcome else f"No longer the case: {alert.title}."
    return f"{alert.text} {alert.reading if channel.with_readings else ''}"


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text[:500]).split())


@transaction.atomic
def _record(deliveries: list[Delivery], error: str) -> None:
    now = timezone.now()
    for delivery in deliveries:
        rest = min(FIRST_RETRY * 2 ** min(delivery.attempts, 20), LONGEST_RETRY)
        is_over = not error or now - delivery.due_at > GIVE_UP_AFTER
        delivery.next_try, delivery.sent_at = None if is_over else now + rest, None if error else now
        delivery.attempts, delivery.error = delivery.attempts + 1, error
    Delivery.objects.bulk_update(deliveries, ["next_try", "sent_at", "attempts", "error"], batch_size=100)
