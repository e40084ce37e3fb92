import secrets
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.zones import validate_zone


def new_epoch() -> int:
    return 1 + secrets.randbits(62)


class Person(models.Model):
    """A user of the sync protocol. Every health row belongs to one."""

    id = models.AutoField(primary_key=True)
    uuid = models.UUIDField("user ID", unique=True, default=uuid4)
    # The name given in the console. It is separate from `name`, which the phone overwrites at each sync.
    label = models.CharField("name", max_length=100, blank=True)
    time_zone = models.CharField(max_length=100, blank=True, validators=[validate_zone])
    login = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField("added", auto_now_add=True)
    being_deleted = models.BooleanField(default=False)

    name = models.TextField("name on the phone", null=True, blank=True)
    email = models.TextField(null=True, blank=True)
    birth_us = models.BigIntegerField(null=True, blank=True)
    biological_sex = models.TextField(null=True, blank=True)
    # Profile field -> the import that filled it, for undoing that import.
    imported_fields = models.JSONField(default=dict, blank=True)

    # The zone that the stored daily values were calculated in. If it is not the person's zone, a job
    # recalculates them. Empty means that they are partly out of date.
    days_zone = models.CharField(max_length=100, blank=True)
    last_sync = models.DateTimeField(null=True, blank=True)
    batches = models.BigIntegerField(default=0)
    uploaded_samples = models.BigIntegerField(default=0)
    # Part of every cursor of /v1/changes. A restore replaces it, which makes earlier cursors invalid.
    epoch = models.BigIntegerField(default=new_epoch)

    class Meta:
        verbose_name_plural = "people"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.label or (self.name or "")[:100] or f"Person {str(self.uuid)[-6:]}"

    @property
    def zone(self) -> str:
        return self.time_zone or settings.PULS_TIME_ZONE or "UTC"


class Token(models.Model):
    class Kind(models.TextChoices):
        DEVICE = "device"
        READ = "read"

    kind = models.CharField(max_length=10, choices=Kind)
    # A revoked token outlives its person, so that restoring an old backup cannot revive it.
    person = models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="tokens")
    household = models.BooleanField(default=False)
    label = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField("created", auto_now_add=True)
    last_seen = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField("revoked", null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="live_token_has_one_scope",
                condition=Q(household=False, person__isnull=False)
                | Q(household=True, person__isnull=True, kind="read")
                | Q(revoked_at__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return f"{self.label or self.get_kind_display() + ' token'} ({self.prefix}…)"

    @property
    def owner(self) -> str:
        return "Whole household" if self.household else str(self.person or "Nobody here")


class Preferences(models.Model):
    """How one login wants things shown. See `accounts.preferences`."""

    login = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    system = models.CharField(
        "units",
        max_length=10,
        default="metric",
        choices=[("metric", "Metric: km, kg, °C"), ("us", "US: mi, lb, °F")],
    )
    weight = models.CharField(
        max_length=10,
        blank=True,
        choices=[("", "As above"), ("kg", "Kilograms"), ("lb", "Pounds"), ("st", "Stone and pounds")],
    )
    glucose = models.CharField(max_length=10, default="mg/dL", choices=[(u, u) for u in ("mg/dL", "mmol/L")])
    energy = models.CharField(max_length=10, default="kcal", choices=[(u, u) for u in ("kcal", "kJ")])
    clock = models.SmallIntegerField(default=24, choices=[(24, "24-hour: 17:30"), (12, "12-hour: 5:30 PM")])
    date_order = models.CharField(
        max_length=3,
        default="dmy",
        choices=[("dmy", "31 Jan 2025"), ("mdy", "Jan 31, 2025"), ("ymd", "2025-01-31")],
    )


class Pin(models.Model):
    """A type that one login wants to see first for one person."""

    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    person = models.ForeignKey(Person, models.CASCADE)
    # The id of an ingest.SampleType, which lasts as long as its person.
    type_id = models.IntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["login", "person", "type_id"], name="pin_identity")]


class TargetRange(models.Model):
    """The range that a person's readings of a type should stay in, in the type's canonical unit."""

    person = models.ForeignKey(Person, models.CASCADE)
    identifier = models.CharField(max_length=200)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "identifier"], name="targetrange_identity")]


class Invitation(models.Model):
    """A one-use link that creates a login: a person's own or, without a person, the first admin's."""

    digest = models.CharField(max_length=64, unique=True)
    person = models.ForeignKey(Person, models.CASCADE, null=True)
    expires_at = models.DateTimeField()


class FailureBudget(models.Model):
    """A client's recent failed authentications.

    Each failure moves `full_at` a few seconds later. At that time the client has all its tries again.
    """

    client = models.CharField(max_length=100, primary_key=True)
    full_at = models.FloatField(db_index=True)
