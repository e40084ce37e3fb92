"""Tables calculated from the samples. Each write updates them, and `rebuild_days` recalculates them."""

from django.db import models

from accounts.models import Person
from ingest import feeds
from ingest.models.fields import InstantField, JSONTextField, by_time, link
from ingest.models.lookups import SampleType, Source


class DailyValue(models.Model):
    class Origin(models.TextChoices):
        PHONE = "phone"
        SAMPLES = "samples"

    person = link(Person)
    type = link(SampleType)
    date = models.DateField()
    value = models.FloatField()
    # The day's lowest and highest single reading, for a type that is averaged.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    origin = models.CharField(max_length=7, choices=Origin)
    # How much of the day has readings, for a type whose longer means are weighted by that.
    covered_minutes = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["type", "date"], name="dailyvalue_identity")]
        indexes = by_time("dailyvalue", "date")


class DayCount(models.Model):
    """Samples per type, source, feed and UTC day. It shows where rows are, more cheaply than an index."""

    person = link(Person)
    type = link(SampleType)
    source = link(Source)
    start_us = InstantField("UTC day")
    feed = models.SmallIntegerField(choices=feeds.choices, default=feeds.PHONE.number)
    # All that are stored, and those of them that are not shown.
    samples = models.IntegerField()
    hidden = models.IntegerField("not shown", default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["type", "start_us", "source", "feed"], name="daycount_identity")
        ]
        indexes = [
            *by_time("daycount"),
            # Has all that a source's totals need, in their order, so that adding them up sorts nothing.
            models.Index(
                fields=["source", "type", "feed", "start_us", "samples", "hidden"], name="daycount_totals"
            ),
        ]


class ChangedDay(models.Model):
    """The last write that changed a type on a UTC day. It stays when the day's rows are deleted."""

    person = link(Person)
    type = link(SampleType)
    start_us = InstantField("UTC day")
    # Counts up with each of the person's writes.
    version = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["type", "start_us"], name="changedday_identity")]
        indexes = [models.Index(fields=["person", "version"], name="changedday_by_version")]


class WorkoutFigures(models.Model):
    """What a workout's route and heart rates come to. Writes do not keep it current: `version` tells."""

    # The id of the workout's sample.
    id = models.BigIntegerField(primary_key=True)
    person = link(Person, db_index=True)
    # The last change, on the workout's days, of the types that it was calculated from.
    version = models.BigIntegerField()
    figures = JSONTextField()

    class Meta:
        verbose_name_plural = "workout figures"
