"""When a person's phone last synced.

`Person.last_sync` does not say that: a scale, a script, a typed reading and a takeout move it too.
"""

from datetime import datetime

from django.db.models import Q, QuerySet

from accounts.models import Person
from ingest import feeds
from ingest.instants import to_datetime
from ingest.models import Batch
from ingest.store.deliveries import TEST
from ingest.takeout import archive

_PHONE_APPS = [number for number, feed in feeds.numbered().items() if feed.is_phone_app]


def phone_batches(person: Person) -> QuerySet[Batch]:
    """The batches that an app on a phone has sent, newest first."""
    from_another_app = Q(sender__in=_PHONE_APPS) & ~Q(reason=TEST)
    batches = Batch.objects.filter(Q(sender=None) | from_another_app, person=person)
    return batches.exclude(device_id=archive.DEVICE_ID).order_by("-received_us")


def last_phone_sync(person: Person) -> datetime | None:
    """When the newest batch from a phone arrived, which is never after `Person.last_sync`."""
    if not person.last_sync:
        return None
    received = phone_batches(person).values_list("received_us", flat=True).first()
    if received is None:
        return None
    return min(to_datetime(received), person.last_sync)
