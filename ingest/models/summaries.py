"""Totals that the phone calculates itself, and sends again when they change."""

from django.db import models

from accounts.models import Person
from ingest.models.fields import InstantField, by_time, link
from ingest.models.imports import Import, Rings
from ingest.models.lookups import SampleType, TimeContext


class Aggregate(models.Model):
    person = link(Person)
    type = link(SampleType)
    func = models.CharField(max_length=10)
    interval_value = models.BigIntegerField()
    interval_unit = models.CharField(max_length=6)
    device_filter = models.CharField(max_length=6)
    start_us = InstantField("start")
    end_us = InstantField("end")
    value = models.FloatField(null=True)
    unit = models.TextField(null=True)
    start_context = link(TimeContext, null=True)
    end_context = link(TimeContext, null=True)
    # A sequence number within the type. Of two buckets for one date, the higher number wins.
    written = models.BigIntegerField()
    # True if the phone lacked samples of its time, after a large deletion or a restored one. Else null.
    partial = models.BooleanField(null=True)

    IDENTITY = ("type_id", "func", "interval_value", "interval_unit", "device_filter", "start_us")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["type", "func", "interval_value", "interval_unit", "device_filter", "start_us"],
                name="aggregate_identity",
            )
        ]
        indexes = [*by_time("aggregate"), models.Index(fields=["type", "start_us"], name="aggregate_by_type")]


class RingDay(Rings):
    context = link(TimeContext, null=True)
    imported_by = link(Import, null=True)
    person = link(Person)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "date"], name="ringday_identity")]
