"""When a person's phone last synced.

`Person.last_sync` does not say that: a scale, a script, a typed reading and a takeout move it too.
"""

from datetime import datetime

from django.db.models import Q, QuerySet

from accounts.models import Person
from ingest.feeds import Feed
from ingest.instants import to_datetime
from ingest.models import Batch
from ingest.store.deliveries import TEST
from ingest.takeout import archive

# Beside the PulsHealth app, these pass on what a phone holds.
_PHONE_APPS = (Feed.AUTO_EXPORT, Feed.HEALTH_CONNECT)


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
