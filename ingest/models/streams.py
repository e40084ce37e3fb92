"""Routes and series. They name their workout by UUID, since they may arrive before it does."""

from django.db import models

from accounts.models import Person
from ingest.models.deletions import Deletion
from ingest.models.fields import InstantField, RawUUIDField, link, uuid_text
from ingest.models.imports import Import
from ingest.models.lookups import SampleType, TimeContext


class Stream(models.Model):
    id = models.AutoField(primary_key=True)
    person = link(Person)
    workout_uuid = RawUUIDField("workout UUID")
    # So that points can be found by date without an index of their own. Null only until the batch adds them.
    first_us = InstantField("first point", null=True)
    last_us = InstantField("last point", null=True)
    # Set while its workout is deleted. `workout_uuid` then has a suffix: see `store.streams.set_aside`.
    deletion = link(Deletion, null=True)
    imported_by = link(Import, null=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return uuid_text(self.workout_uuid)


class Route(Stream):
    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "workout_uuid"], name="route_identity")]


class Series(Stream):
    type = link(SampleType)

    class Meta:
        verbose_name_plural = "series"
        constraints = [
            models.UniqueConstraint(fields=["person", "workout_uuid", "type"], name="series_identity")
        ]


class RoutePoint(models.Model):
    route = link(Route)
    time_us = InstantField("time")
    latitude = models.FloatField()
    longitude = models.FloatField()
    altitude = models.FloatField(null=True)
    horizontal_accuracy = models.FloatField(null=True)
    vertical_accuracy = models.FloatField(null=True)
    speed = models.FloatField(null=True)
    course = models.FloatField(null=True)
    context = link(TimeContext, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["route", "time_us"], name="routepoint_identity")]


class SeriesPoint(models.Model):
    series = link(Series)
    time_us = InstantField("time")
    value = models.FloatField()
    context = link(TimeContext, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["series", "time_us"], name="seriespoint_identity")]
