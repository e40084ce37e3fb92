"""What is wrong with a person's syncing, in plain words."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext

from accounts.models import Person, Token
from ingest import feeds
from ingest.instants import DAY, HOUR, SECOND, from_datetime, local_date, to_datetime
from ingest.merge.rows import grouped
from ingest.models import Batch, RefusedBatch
from ingest.takeout import archive
from productapi.queries import deleted, sent, syncing
from productapi.text.alerts import facts
from pulshealth.alerts.notices import Notice
from pulshealth.models import Rule

# The console warns after the first, and a message goes out after the second.
SILENCE, LONG_SILENCE = timedelta(hours=14), timedelta(hours=48)
RECENT = timedelta(days=3)
REPEATED = 3
_DELIVERIES_READ = 200
# A message about a deletion waits for a pause, in case the next batch replaces the samples.
SETTLING, LONGEST_SETTLING = 30 * SECOND, 300 * SECOND


def about(person: Person) -> list[Notice]:
    return [
        *_large_deletions(person),
        *_silence(person),
        *refusals(person),
        *_skipping(person),
        *_two_devices(person),
    ]


def refusals(person: Person | None) -> Iterator[Notice]:
    """Recently refused batches that are still missing, by phone. With None, those of unknown callers."""
    stored_since = Batch.objects.filter(uuid=OuterRef("uuid"), received_us__gt=OuterRef("received_us"))
    recent = RefusedBatch.objects.filter(~Exists(stored_since), person=person, received_us__gt=_recently())
    newest_first = recent.select_related("token").order_by("-id")
    for (token, sender), found in grouped(
        newest_first, lambda one: (one.token, one.sender if person else None)
    ).items():
        if person and not _one_type_is_stuck(
            stored := batches_of(person, token.pk if token else None, sender), found
        ):
            last_stored = stored.values_list("received_us", flat=True).first() or 0
            found = [refusal for refusal in found if refusal.received_us > last_stored]
        if not found:
            continue
        label = token.label if token else ""
        # Whoever sends plain readings sees the answer.
        is_stuck = person and len(found) >= REPEATED and sender != feeds.READINGS.number
        link = reverse("admin:ingest_refusedbatch_changelist")
        if person:
            link += f"?person={person.pk}"
        latest = found[0]
        yield Notice.of(
            facts.RefusedBatches(len(found), latest.received_us, label, is_unknown_phone=not person),
            link=link,
            link_text=gettext("See why"),
            tone="bad",
            key=f"refused:{person.pk if person else 0}:{token.pk if token else 0}:{sender or 0}",
            rule=Rule.Kind.REFUSED if is_stuck else "",
            cause=gettext("The reason: %(reason)s (%(status)s).")
            % {"reason": latest.reason, "status": latest.status},
        )


def batches_of(person: Person, token_id: int | None, sender: int | None) -> QuerySet[Batch]:
    """Those of one app on one phone, newest first."""
    return _batches(person).filter(token=token_id, sender=sender)


def _one_type_is_stuck(stored: QuerySet[Batch], newest_first: list[RefusedBatch]) -> bool:
    """Refusals keep coming between batches that are stored, so the latest success proves nothing."""
    times = [one.received_us for one in newest_first if one.received_us > from_datetime(timezone.now()) - DAY]
    is_repeated = len({time // HOUR for time in times}) >= REPEATED
    return is_repeated and stored.filter(received_us__range=(times[-1], times[0])).exists()


def _large_deletions(person: Person) -> Iterator[Notice]:
    for large in deleted.large_ones(person):
        parts = large.parts
        began = parts[0].deleted_us
        expiry = began + settings.PULS_DELETED_KEEP_DAYS * DAY
        missing, now = sum(part.missing for part in parts), from_datetime(timezone.now())
        is_settled = now - parts[-1].deleted_us > SETTLING or now - began > LONGEST_SETTLING
        yield Notice.of(
            facts.LargeDeletion(missing, local_date(began, person.zone), local_date(expiry, person.zone)),
            link=reverse("admin:deleted", args=[person.pk]),
            link_text=gettext("See what was deleted"),
            tone="bad",
            key=f"deleted:{person.pk}:{large.day_began_us // DAY}",
            rule=Rule.Kind.DELETED if is_settled else "",
            size=missing,
        )


def _silence(person: Person) -> Iterator[Notice]:
    paired = list(person.tokens.filter(kind=Token.Kind.DEVICE))
    live = [token for token in paired if not token.revoked_at]
    last_sync = syncing.phone_batches(person).first()
    for token in live:
        seen = _last_heard(person, token, last_sync)
        for notice in _silent(token, seen, token.created_at, f"silent:{person.pk}:{token.pk}"):
            # A token that was never used matters only while no other phone works.
            is_spare = not token.last_seen and any(other.last_seen for other in live)
            yield notice._replace(rule="") if is_spare else notice
    last = last_sync or _batches(person).exclude(sender=feeds.BY_HAND.number).first()
    if settings.PULS_TOKEN and last and last.token_id is None:
        # A phone that was paired since may have taken its place. A scale has not.
        if all(batches_of(person, token.pk, feeds.READINGS.number).exists() for token in live):
            seen = to_datetime(last.received_us)
            yield from _silent(None, seen, seen, f"silent:{person.pk}")
    elif not live and (paired or person.last_sync):
        link = f"{reverse('admin:pair')}?person={person.pk}"
        yield Notice(
            gettext("No phone is paired, so no new data arrives."),
            link,
            gettext("Pair one"),
            key=f"unpaired:{person.pk}",
        )


def _last_heard(person: Person, token: Token, last_sync: Batch | None) -> datetime | None:
    """When the token was last used. If a scale or a script shares it, when its phone last synced."""
    if last_sync and last_sync.token_id == token.pk:
        readings = batches_of(person, token.pk, feeds.READINGS.number)
        synced = to_datetime(last_sync.received_us)
        if (
            timezone.now() - synced > SILENCE
            and readings.filter(received_us__gt=last_sync.received_us).exists()
        ):
            return synced
    return token.last_seen


def _silent(token: Token | None, seen: datetime | None, paired: datetime, key: str) -> Iterator[Notice]:
    """Without a token, it is about the phone that uses PULS_TOKEN."""
    length = timezone.now() - (seen or paired)
    if length > SILENCE:
        silent = facts.SilentPhone(
            label=token.label if token else "",
            silent_seconds=int(length.total_seconds()) if seen else None,
            is_unpaired=token is None,
        )
        yield Notice.of(silent, key=key, rule=Rule.Kind.SILENT if length > LONG_SILENCE else "")


def _skipping(person: Person) -> Iterator[Notice]:
    """Another app gets a 200 even then, so nobody would know."""
    recent = _batches(person).filter(received_us__gt=_recently(), skipped__isnull=False).exclude(skipped="[]")
    if latest := next(filter(sent.faults, recent[:_DELIVERIES_READ]), None):
        yield Notice(
            gettext("%(app)s sent some records that could not be stored.")
            % {"app": latest.get_sender_display()},
            f"{reverse('admin:imports', args=[person.pk])}#deliveries",
            gettext("See why"),
            key=f"skipped:{person.pk}",
        )


def _two_devices(person: Person) -> Iterator[Notice]:
    recent = _batches(person).filter(received_us__gt=_recently(), token__revoked_at=None, sender=None)
    devices = recent.order_by().values_list("device_id", flat=True).distinct()
    if len(devices) > 1:
        text = ngettext(
            "%(count)d device is syncing as this person. "
            "Unless all are theirs, two people's data is being mixed.",
            "%(count)d devices are syncing as this person. "
            "Unless all are theirs, two people's data is being mixed.",
            len(devices),
        )
        yield Notice(
            text % {"count": len(devices)},
            f"{reverse('admin:ingest_batch_changelist')}?person={person.pk}",
            gettext("See the batches"),
            key=f"devices:{person.pk}",
        )


def _batches(person: Person) -> QuerySet[Batch]:
    """From phones, newest first."""
    return Batch.objects.filter(person=person).exclude(device_id=archive.DEVICE_ID).order_by("-received_us")


def _recently() -> int:
    return from_datetime(timezone.now() - RECENT)
