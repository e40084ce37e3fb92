from django.db import models

from accounts.models import Person, Token
from ingest import feeds
from ingest.models.fields import InstantField, JSONTextField, RawUUIDField, by_time, link, uuid_text


class Batch(models.Model):
    """An upload that was stored. Its ID is how a replay is recognised, so these are never pruned."""

    person = link(Person)
    uuid = RawUUIDField("batch ID")
    token = link(Token, null=True)
    received_us = InstantField("received")
    exported_us = InstantField("exported")
    device_id = models.TextField("device")
    client_version = models.TextField(null=True)
    time_zone = models.TextField(null=True)
    label = models.TextField("type")
    reason = models.CharField(max_length=20)
    wake_id = RawUUIDField("wake ID", null=True)
    wake_trigger = models.TextField(null=True)
    accepted = models.IntegerField()
    deleted = models.IntegerField()
    duplicates = models.IntegerField()
    route_points = models.IntegerField()
    series_points = models.IntegerField()
    aggregate_samples = models.IntegerField("aggregates")
    activity_summaries = models.IntegerField("ring days")
    duration_ms = models.IntegerField("duration (ms)")
    # These three are null for a batch of the sync protocol.
    sender = models.SmallIntegerField(choices=feeds.choices, null=True)
    replaced = models.IntegerField(null=True)
    # See `batch.Skipped.lines`.
    skipped = JSONTextField(null=True)
    # True if it had what only an imported takeout may store, such as a care record. Else null.
    partly_ignored = models.BooleanField(null=True)

    class Meta:
        verbose_name_plural = "batches"
        constraints = [models.UniqueConstraint(fields=["uuid", "person"], name="batch_identity")]
        indexes = [
            *by_time("batch", "received_us"),
            models.Index(
                fields=["person", "received_us"],
                name="batch_partly_ignored",
                condition=models.Q(partly_ignored__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return uuid_text(self.uuid)


class RefusedBatch(models.Model):
    person = link(Person, null=True, db_index=True)
    token = link(Token, null=True)
    uuid = RawUUIDField("batch ID", null=True)
    received_us = InstantField("received")
    # Null for the sync protocol.
    sender = models.SmallIntegerField(choices=feeds.choices, null=True)
    address = models.CharField(max_length=64)
    status = models.SmallIntegerField()
    reason = models.TextField()

    class Meta:
        verbose_name_plural = "refused batches"

    def __str__(self) -> str:
        return f"Refused with {self.status}"
