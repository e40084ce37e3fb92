from typing import Any

from django.db import models
from django.db.models import Q

from accounts.models import Person
from database.constraints import UniqueOnPostgres
from ingest import feeds
from ingest.feeds import forms
from ingest.metadata import join_metadata
from ingest.models.fields import (
    InstantField,
    JSONTextField,
    RawUUIDField,
    link,
    uuid_text,
)
from ingest.models.imports import Import
from ingest.models.lookups import Device, MetadataKeys, SampleType, Source, TimeContext
from ingest.verdicts import LAST_SHOWN, Verdict


class Kind(models.IntegerChoices):
    """Labelled with the protocol's names."""

    QUANTITY = 0, "quantity"
    CATEGORY = 1, "category"
    WORKOUT = 2, "workout"
    HEARTBEAT_SERIES = 3, "heartbeatSeries"
    ECG = 4, "ecg"
    STATE_OF_MIND = 5, "stateOfMind"
    MEDICATION_DOSE = 6, "medicationDose"


def is_bucket(form: int | None, verdict: int) -> bool:
    """Whether a stored sample stands for an interval."""
    return form in forms.BUCKETS and verdict != Verdict.SINGLE


class Sample(models.Model):
    """One record as its feed sent it. Readers want `Sample.objects.filter(SHOWN)`."""

    person = link(Person)
    type = link(SampleType)
    uuid = RawUUIDField("UUID")
    start_us = InstantField("start")
    end_us = InstantField("end")
    value = models.FloatField(null=True)
    source = link(Source)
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
    verdict = models.SmallIntegerField(choices=Verdict, db_default=Verdict.SHOWN.value)
    # The deletion that took it. A restored sample keeps this.
    deletion = link("Deletion", null=True)
    # For a sender's sample, when the request that brought it arrived.
    delivery = InstantField("delivered", null=True)
    # See `feeds.of_sample`. The form is null for a plain sample.
    feed = models.SmallIntegerField(choices=feeds.choices, null=True)
    form = models.SmallIntegerField(null=True)

    class Meta:
        # See `store.identity`, through which every look-up by UUID must go.
        constraints = [UniqueOnPostgres(fields=["uuid", "person"], name="sample_identity")]
        # No index starts with the person (a type already belongs to one). If two did, PostgreSQL would pick
        # the wrong one while its statistics are stale, and scan the person's whole history.
        indexes = [
            models.Index(fields=["type", "start_us"], name="sample_by_type"),
            models.Index(
                fields=["imported_by"], name="sample_by_import", condition=Q(imported_by__isnull=False)
            ),
            models.Index(fields=["deletion"], name="sample_by_deletion", condition=Q(deletion__isnull=False)),
        ]

    def __str__(self) -> str:
        return uuid_text(self.uuid)

    @property
    def is_bucket(self) -> bool:
        return is_bucket(self.form, self.verdict)

    @property
    def metadata(self) -> dict[str, Any]:
        return join_metadata(self.metadata_keys.keys if self.metadata_keys else None, self.metadata_values)

    @property
    def extremes(self) -> tuple[float | None, float | None]:
        """A bucket's lowest and highest reading. Of any other sample, its value twice."""
        figures = self.metadata if self.is_bucket else {}
        low, high = figures.get(forms.LOWEST), figures.get(forms.HIGHEST)
        return (low, high) if type(low) is type(high) is float else (self.value, self.value)


SHOWN = Q(verdict__lte=LAST_SHOWN)
# What the phone has, as far as this server knows.
ON_THE_PHONE = Q(imported_by=None, deletion=None, restored=None)
