"""Text that many rows repeat. Each person has their own copy, since even an app's name is private."""

from django.db import models

from accounts.models import Person
from ingest import catalog
from ingest.models.fields import BytesField, InstantField, JSONTextField, link


class Lookup(models.Model):
    id = models.AutoField(primary_key=True)
    person = link(Person)
    # A hash of the text, which itself may be too long for a unique index on PostgreSQL.
    digest = BytesField()

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["person", "digest"], name="%(class)s_identity")]


class SampleType(Lookup):
    """One health type of one person, with row counts that every write updates."""

    identifier = models.TextField()
    kind = models.CharField(max_length=20, blank=True)
    unit = models.TextField(null=True)
    daily = models.CharField("daily rule", max_length=10, blank=True)

    # What the phone has, which is what the sync routes report.
    synced_rows = models.BigIntegerField(default=0)
    synced_first = InstantField(null=True)
    synced_last = InstantField(null=True)
    # What readers see, from all feeds.
    shown_rows = models.BigIntegerField(default=0)
    shown_first = InstantField(null=True)
    shown_last = InstantField(null=True)
    aggregate_rows = models.BigIntegerField(default=0)
    aggregate_first = InstantField(null=True)
    aggregate_last = InstantField(null=True)

    batches = models.BigIntegerField(default=0)
    last_batch_us = InstantField("last batch", null=True)
    aggregate_writes = models.BigIntegerField(default=0)
    # The longest sample. To calculate a day, samples that start up to this long before it are read.
    longest_us = models.BigIntegerField("longest sample (µs)", default=0)
    # Whether a sender's bucket was ever among its samples: see `ingest.feeds`. It saves looking for them.
    has_buckets = models.BooleanField(default=False, db_default=False)
    # Whether it ever had a sample that is hidden or is not on the phone. If not, there is nothing to merge.
    is_mixed = models.BooleanField(default=False, db_default=False)
    # A source that is left out has samples of it, so the phone's own totals do not count.
    ignores_totals = models.BooleanField(default=False, db_default=False)

    class Meta(Lookup.Meta):
        verbose_name = "type"

    def __str__(self) -> str:
        return catalog.display_name(self.identifier)

    @property
    def rows(self) -> int:
        return self.shown_rows + self.aggregate_rows

    @property
    def span(self) -> tuple[int, int] | None:
        """The starts of the oldest and the newest row that is shown."""
        firsts = [t for t in (self.shown_first, self.aggregate_first) if t is not None]
        lasts = [t for t in (self.shown_last, self.aggregate_last) if t is not None]
        return (min(firsts), max(lasts)) if firsts else None


class Source(Lookup):
    name = models.TextField(null=True)
    bundle_id = models.TextField("bundle ID", null=True)
    imported = models.BooleanField()

    def __str__(self) -> str:
        return (self.name or self.bundle_id or "Unnamed source")[:100]


class Device(Lookup):
    """The hardware, and the version of the source that ran on it."""

    name = models.TextField(null=True)
    source_version = models.TextField(null=True)

    def __str__(self) -> str:
        return f"{self.name or 'No device'}, version {self.source_version or 'unknown'}"[:100]


class TimeContext(Lookup):
    time_zone = models.TextField()
    utc_offset_s = models.IntegerField("UTC offset (s)")
    source = models.TextField()
    confidence = models.TextField()
    tzdb_version = models.TextField(null=True)

    def __str__(self) -> str:
        return f"{self.time_zone[:100]} ({self.utc_offset_s / 3600:+g} h)"


class MetadataKeys(Lookup):
    """The keys of a metadata object. Each sample stores only the values, in this order."""

    keys = JSONTextField()

    class Meta(Lookup.Meta):
        verbose_name_plural = "metadata keys"

    def __str__(self) -> str:
        return self.keys[:100]
