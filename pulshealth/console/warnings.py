"""What is wrong with a person's syncing, in plain words."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from accounts.models import Person, Token
from ingest.instants import from_datetime, to_datetime
from ingest.models import Batch, RefusedBatch
from ingest.takeout import archive

SILENCE = timedelta(hours=14)
RECENT = timedelta(days=3)


class Notice(NamedTuple):
    text: str
    link: str = ""
    link_text: str = ""
    tone: str = "warn"


def about(person: Person) -> list[Notice]:
    return [*_silence(person), *refusals(person), *_two_devices(person)]


def refusals(person: Person | None) -> Iterator[Notice]:
    """Recently refused batches. With None, those of callers whose token is unknown."""
    recent = RefusedBatch.objects.filter(person=person, received_us__gt=_recently())
    if found := list(recent.order_by("-id").values_list("received_us", "status", "reason")):
        received, status, reason = found[0]
        count = "A batch was" if len(found) == 1 else f"{len(found)} batches were"
        ago = naturaltime(to_datetime(received))
        whose = "" if person else " from an unknown phone"
        yield Notice(
            f"{count} refused{whose}, last {ago}: {reason} ({status}).",
            reverse("admin:ingest_refusedbatch_changelist") + (f"?person={person.pk}" if person else ""),
            "See why",
            "bad",
        )


def _silence(person: Person) -> Iterator[Notice]:
    phones = person.tokens.filter(kind=Token.Kind.DEVICE, revoked_at=None)
    heard = [(token.label or "A phone", token.last_seen, token.created_at) for token in phones]
    if not heard and person.last_sync:
        heard = [("Their phone", person.last_sync, person.last_sync)]
    for name, seen, paired in heard:
        if timezone.now() - (seen or paired) > SILENCE:
            state = f"has been silent for {timesince(seen, depth=1)}" if seen else "has never connected"
            yield Notice(f"{name} {state}. Open the app on it, on a network that reaches this server.")


def _two_devices(person: Person) -> Iterator[Notice]:
    recent = Batch.objects.filter(person=person, received_us__gt=_recently())
    devices = set(recent.values_list("device_id", flat=True).distinct()) - {archive.DEVICE_ID}
    if len(devices) > 1:
        yield Notice(
            f"{len(devices)} devices are syncing as this person. "
            "Unless all are theirs, two people's data is being mixed.",
            f"{reverse('admin:ingest_batch_changelist')}?person={person.pk}",
            "See the batches",
        )


def _recently() -> int:
    return from_datetime(timezone.now() - RECENT)
