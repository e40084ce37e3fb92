"""The care record: notes, medicines, and clinical records with what was read from them."""

from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy

from accounts.models import Person
from ingest.models.fields import BytesField, InstantField, RawUUIDField, link
from ingest.models.imports import Import


class Authored(models.Model):
    # The user name at the time, which outlives the login. Empty if nobody typed it.
    author = models.TextField(blank=True)
    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True


class Note(Authored):
    MAX_LENGTH = 2_000

    person = link(Person)
    uuid = models.UUIDField("UUID", default=uuid4)
    # Both are included.
    first = models.DateField("from")
    last = models.DateField("until")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "uuid"], name="note_identity")]


class TypedSample(models.Model):
    """Who typed a reading into the console. A carer may change only their own."""

    person = link(Person)
    uuid = RawUUIDField("UUID")
    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "uuid"], name="typedsample_identity")]


class Medicine(models.Model):
    """What a person has said of a medicine. Most have no row."""

    person = link(Person)
    # A hash of its medicationID, or else of its name.
    key = models.CharField(max_length=32)
    name = models.CharField(max_length=100, blank=True)
    # The key of the medicine that it is the same as. That one is joined to no other.
    joined_to = models.CharField(max_length=32, blank=True)
    # The last day of each course that somebody said had ended, as ISO dates in order. A dose taken later
    # begins the next course, and the earlier end stays, so that no dose was due in between.
    course_ends = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "key"], name="medicine_identity")]


class MedicinePlan(Authored):
    """One version of a medicine on the person's list. A change adds a row, so the past stays as it was."""

    MAX_TIMES, MAX_EVERY_DAYS, MAX_AMOUNT = 12, 366, 10_000

    class Form(models.TextChoices):
        TABLET = "tablet", gettext_lazy("tablets")
        CAPSULE = "capsule", gettext_lazy("capsules")
        SACHET = "sachet", gettext_lazy("sachets")
        MILLILITRE = "mL", gettext_lazy("mL")
        DROP = "drop", gettext_lazy("drops")
        PUFF = "puff", gettext_lazy("puffs")
        UNIT = "unit", gettext_lazy("units")
        PATCH = "patch", gettext_lazy("patches")
        DOSE = "dose", gettext_lazy("doses")

    person = link(Person)
    uuid = models.UUIDField("UUID")
    # The same in all versions of a medicine. Its doses have it as their medicationID.
    medicine = models.UUIDField()
    since_us = InstantField("since")
    name = models.CharField(max_length=100)
    strength = models.CharField(max_length=100, blank=True)
    amount = models.FloatField()
    form = models.CharField(max_length=20, choices=Form)
    # Minutes after midnight by the person's clock. Without any, it is taken as needed.
    times = models.JSONField(default=list, blank=True)
    # 1 is Monday. Without any, it is due every `every_days` days from `first_day`.
    weekdays = models.JSONField(default=list, blank=True)
    every_days = models.PositiveSmallIntegerField(default=1)
    first_day = models.DateField()
    last_day = models.DateField(null=True, blank=True)
    # Somebody ended it: nothing is due from `since_us` on.
    is_stopped = models.BooleanField("stopped", default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "uuid"], name="medicineplan_identity")]


class DoseAuthor(Authored):
    """Who logged a dose in the console."""

    person = link(Person)
    # The sample's.
    uuid = RawUUIDField("UUID")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "uuid"], name="doseauthor_identity")]


class LeftOutOfBests(models.Model):
    """The time of a workout that holds no bests. Its UUID would change with a new import or another app."""

    person = link(Person)
    start_us = InstantField("start")
    end_us = InstantField("end")

    class Meta:
        verbose_name = "workout left out of bests"
        verbose_name_plural = "workouts left out of bests"
        constraints = [
            models.UniqueConstraint(fields=["person", "start_us", "end_us"], name="leftoutofbests_identity")
        ]


class ClinicalRecord(Authored):
    """One version of a FHIR resource, as it came. A typed lab result is stored as one too."""

    person = link(Person)
    # Hashes of its source with its content, and of its source with its type and id.
    digest = BytesField()
    key = BytesField()
    source = models.TextField(blank=True)
    body = models.TextField()
    is_typed = models.BooleanField("typed", default=False)
    # False if a newer export has another version of it.
    is_current = models.BooleanField("current", default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "digest"], name="clinicalrecord_identity")]
        indexes = [models.Index(fields=["person", "key"], name="clinicalrecord_by_key")]


class ClinicalHold(models.Model):
    """An import has this record. The record goes when the last such import is undone."""

    person = link(Person, db_index=True)
    record = link(ClinicalRecord)
    held_by = link(Import, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "held_by"], name="clinicalhold_identity")]


class ClinicalEntry(models.Model):
    """What `ingest.fhir` read from a record. See its Entry."""

    person = link(Person)
    record = link(ClinicalRecord, db_index=True)
    kind = models.CharField(max_length=20)
    name = models.TextField()
    time = models.TextField(blank=True)
    loinc = models.TextField("LOINC", blank=True)
    value = models.FloatField(null=True)
    comparator = models.TextField(blank=True)
    text = models.TextField(blank=True)
    unit = models.TextField(blank=True)
    range = models.TextField(blank=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    status = models.TextField(blank=True)
    flag = models.TextField(blank=True, db_default="")

    class Meta:
        verbose_name_plural = "clinical entries"
        indexes = [models.Index(fields=["person", "kind"], name="clinicalentry_by_kind")]
