from django.db import models


class BackupEvent(models.Model):
    """A backup or a restore. In the database, so that every host of a deployment knows of it."""

    class Kind(models.TextChoices):
        DAILY = "daily"
        MANUAL = "manual", "By command"
        # By Back up now. It has neither a file nor an error while it waits.
        ASKED = "asked", "From the console"
        RESTORE = "restore"

    kind = models.CharField(max_length=10, choices=Kind)
    created_at = models.DateTimeField("time", auto_now_add=True)
    file = models.TextField(blank=True)
    error = models.TextField(blank=True)
    same_disk = models.BooleanField("on the data's disk", default=False)
    # Which host has the file. See `inventory.this_host`.
    host = models.CharField(max_length=16, blank=True, db_default="")
    # When PULS_BACKUP_COMMAND last ended for this file, and why it failed if it did.
    copy_ended_at = models.DateTimeField(null=True)
    copy_error = models.TextField(blank=True, db_default="")
    # For a restore: when its backup was made, and whether an admin has dealt with what that means.
    data_from = models.DateTimeField(null=True)
    reviewed = models.BooleanField(default=False)
    # For a restore: a `backups.endings.Report`. Null if the replaced store could not be read.
    report = models.JSONField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.created_at:%Y-%m-%d}"

    @property
    def is_copied(self) -> bool:
        return self.copy_ended_at is not None and not self.copy_error
