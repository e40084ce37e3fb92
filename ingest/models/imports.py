from django.db import models
from django.utils.translation import gettext, gettext_noop

from accounts.models import Person
from ingest import feeds
from ingest.instants import SECOND, from_datetime
from ingest.models.fields import InstantField, link


def file_key(made_us: int, drawn: int) -> int:
    """A number that tells imported files apart on any server, and is lower for one that was made earlier."""
    return min(max(made_us // SECOND, 0), 2**33 - 1) << 30 | drawn % 2**30


class Import(models.Model):
    """One import of a file, or all that one sender sent. Its rows point here, so that it can be undone."""

    class State(models.TextChoices):
        UNFINISHED = "unfinished"
        FINISHED = "finished"
        UNDOING = "undoing"
        UNDONE = "undone"

    NOT_UNDONE = (State.UNFINISHED, State.FINISHED)
    # The `file_kind` of a takeout. `ingest.files.kinds` has all kinds.
    TAKEOUT = "takeout"
    # The `file_name` of the import that is `from_takeout`.
    POSTED_ROWS = gettext_noop("Imported rows of a takeout")

    id = models.AutoField(primary_key=True)
    person = link(Person, db_index=True)
    file_name = models.CharField("file", max_length=255)
    # Null for a sender, until the file has been opened, and if a version before 1.3 imported it.
    file_kind = models.CharField(max_length=20, null=True)
    # Whether an admin or a command started it. Only then are the authors that a takeout names believed.
    by_admin = models.BooleanField(default=False)
    # True for the import that owns the rows which posted batches mark as imported.
    from_takeout = models.BooleanField(default=False)
    sender = models.SmallIntegerField(choices=feeds.choices, null=True)
    state = models.CharField(max_length=10, choices=State, default=State.UNFINISHED)
    exported_us = InstantField("exported", default=0)
    created_at = models.DateTimeField("started", auto_now_add=True)
    report = models.JSONField(default=list)
    error = models.TextField(blank=True)
    # The file's values for fields of Person, which apply if an earlier import that filled them is undone.
    profile = models.JSONField(default=dict)
    # By field of Person, the names of sources that are there only because takeouts were imported.
    source_choices = models.JSONField(default=dict)
    # False for an import made by version 1.0, which wrote no HeldRange rows.
    holds_recorded = models.BooleanField(default=True)
    # How many rows its undo removed, and left to another import. Null if an older version undid it.
    removed = models.BigIntegerField(null=True)
    stayed = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return self.file_name

    @property
    def shown_name(self) -> str:
        """An import without a file has an English name of ours, which is translated."""
        if self.sender or self.from_takeout:
            return gettext(self.file_name)
        return self.file_name

    @property
    def is_takeout(self) -> bool:
        return self.from_takeout or self.file_kind == self.TAKEOUT

    @property
    def file_key(self) -> int:
        return file_key(self.exported_us, from_datetime(self.created_at))


class HeldRange(models.Model):
    """Rows with consecutive ids that an import found already added by another import.

    A takeout also holds the rows that it adds itself, once for each of the files that they first came in.
    """

    class Table(models.TextChoices):
        SAMPLE = "sample"
        ROUTE = "route"
        SERIES = "series"

    person = link(Person, db_index=True)
    held_by = link(Import)
    table = models.CharField(max_length=10, choices=Table)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    # Of a takeout: the `Import.file_key` that the rows had where it was made.
    file_key = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["person", "last_id", "first_id"], name="heldrange_by_ids")]


class TakeoutHold(models.Model):
    """Rows with consecutive ids that only takeouts have brought. They go when the last of those is undone."""

    class Table(models.TextChoices):
        SAMPLE = "sample"
        ROUTE = "route"
        SERIES = "series"
        AGGREGATE = "aggregate"
        RING_DAY = "ring day"
        NOTE = "note"
        MEDICINE = "medicine"
        RECORD = "record"
        LEFT_OUT = "left out"
        PLAN = "plan"
        DOSE_AUTHOR = "logged by"

    person = link(Person)
    held_by = link(Import, db_index=True)
    table = models.CharField(max_length=10, choices=Table)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["person", "table", "last_id"], name="takeouthold_by_id")]


class Rings(models.Model):
    date = models.DateField()
    start_us = InstantField("start")
    move_kcal = models.FloatField(null=True)
    move_goal_kcal = models.FloatField(null=True)
    exercise_min = models.FloatField(null=True)
    exercise_goal_min = models.FloatField(null=True)
    stand_hours = models.FloatField(null=True)
    stand_goal_hours = models.FloatField(null=True)
    move_mode = models.SmallIntegerField(null=True)
    move_time_min = models.FloatField(null=True)
    move_time_goal_min = models.FloatField(null=True)

    VALUES = (
        "move_kcal",
        "move_goal_kcal",
        "exercise_min",
        "exercise_goal_min",
        "stand_hours",
        "stand_goal_hours",
        "move_mode",
        "move_time_min",
        "move_time_goal_min",
    )

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.date)


class ImportedRingDay(Rings):
    """Each import's own version of a ring day, so that undoing one brings back the one before."""

    person = link(Person, db_index=True)
    imported_by = link(Import)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["imported_by", "date"], name="importedringday_identity")
        ]
