"""What a phone has deleted or overwritten. The deleted samples themselves stay in their table, marked."""

from django.db import models

from accounts.models import Person, Token
from ingest.models.fields import InstantField, by_time, link
from ingest.models.lookups import SampleType


class Deletion(models.Model):
    """Samples of one type that one batch deleted. They can be restored for PULS_DELETED_KEEP_DAYS."""

    person = link(Person)
    type = link(SampleType)
    token = link(Token, null=True)
    deleted_us = InstantField("deleted")
    # The time that the samples cover.
    first_us = InstantField("from")
    last_us = InstantField("to")
    # The highest id of any sample, and the type's `aggregate_writes`, before that batch.
    after_id = models.BigIntegerField()
    after_aggregate = models.BigIntegerField(default=0)
    # How many it took, less those that were restored. At 0 the row stays only for the restored ones.
    samples = models.IntegerField()
    # Those that the phone has neither sent again nor replaced.
    missing = models.IntegerField()
    # The missing ones that are not within a workout, where HealthKit replaces samples all the time.
    unexplained = models.IntegerField()
    # Those that were restored, and that the phone still lacks.
    restored = models.IntegerField(default=0)
    # It looked like a wiped phone, so the samples' copies from other feeds go on counting.
    large = models.BooleanField(default=False)
    restoring = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "recent deletions"
        indexes = [
            *by_time("deletion", "deleted_us"),
            models.Index(fields=["type", "last_us"], name="deletion_by_type"),
        ]

    def __str__(self) -> str:
        return f"{self.samples:,} deleted"


class Overwritten(models.Model):
    """An aggregate or ring day as it was before the phone lowered it, in case a deletion is restored."""

    person = link(Person)
    type = link(SampleType)
    start_us = InstantField("start")
    end_us = InstantField("end")
    overwritten_us = InstantField("overwritten", db_index=True)
    # The id of the Aggregate or RingDay, and its earlier values by column.
    row_id = models.BigIntegerField()
    values = models.JSONField()

    class Meta:
        verbose_name = "overwritten total"
        indexes = [models.Index(fields=["type", "start_us"], name="overwritten_by_type")]


class Tombstone(models.Model):
    """All that remains of a deleted sample after it has expired. It keeps a later export's copy hidden."""

    person = link(Person)
    type = link(SampleType)
    start_us = InstantField("start")
    end_us = InstantField("end")
    # From 0 to 15, and shared by many values: see `merge.tombstones`. Null if only the time is known.
    fingerprint = models.SmallIntegerField(null=True)
    # The ids of the samples that it would hide, though they still counted when the deletion expired.
    spared = models.JSONField(null=True)

    class Meta:
        verbose_name = "expired deletion"
        indexes = [models.Index(fields=["type", "start_us"], name="tombstone_by_type")]
