from django.db import models

from accounts.models import Person, Token
from database.constraints import UniqueOnPostgres
from ingest.models.fields import (
    BytesField,
    InstantField,
    JSONTextField,
    RawUUIDField,
    by_time,
    link,
    uuid_text,
)
from ingest.models.imports import Import
from ingest.models.lookups import Device, MetadataKeys, SampleType, Source, TimeContext


class Kind(models.IntegerChoices):
    """Labelled with the protocol's names."""

    QUANTITY = 0, "quantity"
    CATEGORY = 1, "category"
    WORKOUT = 2, "workout"
    HEARTBEAT_SERIES = 3, "heartbeatSeries"
    ECG = 4, "ecg"
    STATE_OF_MIND = 5, "stateOfMind"
    MEDICATION_DOSE = 6, "medicationDose"


class Reading(models.Model):
    """The fields that a sample and its tombstone share, which are enough to recognise a twin."""

    person = link(Person)
    type = link(SampleType)
    uuid = RawUUIDField("UUID")
    start_us = InstantField("start")
    end_us = InstantField("end")
    value = models.FloatField(null=True)
    source = link(Source)

    class Meta:
        abstract = True
        # Neither index starts with the person (a type already belongs to one). If both did, PostgreSQL would
        # pick the wrong one while its statistics are stale, and scan the person's whole history.
        constraints = [models.UniqueConstraint(fields=["uuid", "person"], name="%(class)s_identity")]
        indexes = [models.Index(fields=["type", "start_us"], name="%(class)s_by_type")]

    def __str__(self) -> str:
        return uuid_text(self.uuid)


class Sample(Reading):
    kind = models.SmallIntegerField(choices=Kind)
    device = link(Device, null=True)
    start_context = link(TimeContext, null=True)
    end_context = link(TimeContext, null=True)
    metadata_keys = link(MetadataKeys, null=True)
    metadata_values = JSONTextField(null=True)
    user_entered = models.BooleanField("entered by hand")
    imported_by = link(Import, null=True)
    # True if it was brought back after the phone deleted it, and the phone has not sent it since. Else null.
    restored = models.BooleanField(null=True)

    class Meta(Reading.Meta):
        # See `store.identity`, through which every look-up by UUID must go.
        constraints = [UniqueOnPostgres(fields=["uuid", "person"], name="sample_identity")]
        indexes = [
            *Reading.Meta.indexes,
            models.Index(
                fields=["imported_by"], name="sample_by_import", condition=models.Q(imported_by__isnull=False)
            ),
        ]


class Tombstone(Reading):
    """A sample that the phone deleted, so that an import does not bring it back."""

    class Meta(Reading.Meta):
        verbose_name = "deleted sample"


class Deletion(models.Model):
    """Samples of one type that one batch deleted, kept whole for PULS_DELETED_KEEP_DAYS."""

    person = link(Person)
    type = link(SampleType)
    token = link(Token, null=True)
    deleted_us = InstantField("deleted")
    # The time that the samples cover.
    first_us = InstantField("from")
    last_us = InstantField("to")
    # The highest id of any sample before that batch.
    after_id = models.BigIntegerField()
    samples = models.IntegerField()
    # Those that the phone has neither sent again nor replaced.
    missing = models.IntegerField()
    # The missing ones that are not within a workout, where HealthKit replaces samples all the time.
    unexplained = models.IntegerField()
    # Samples have arrived since those two were counted.
    recount = models.BooleanField(default=False)
    restoring = models.BooleanField(default=False)
    # The ids of those that the phone has replaced.
    replaced = models.JSONField(default=list)
    # See `store.keeping.Kept`.
    contents = BytesField()

    class Meta:
        verbose_name_plural = "recent deletions"
        indexes = [
            *by_time("deletion", "deleted_us"),
            models.Index(fields=["type", "last_us"], name="deletion_by_type"),
        ]

    def __str__(self) -> str:
        return f"{self.samples:,} deleted"
