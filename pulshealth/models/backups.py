from django.db import models
from django.utils import translation
from django.utils.translation import gettext_lazy, pgettext_lazy


class BackupEvent(models.Model):
    """A backup or a restore. In the database, so that every host of a deployment knows of it."""

    class Kind(models.TextChoices):
        DAILY = "daily", pgettext_lazy("kind of backup", "Daily")
        MANUAL = "manual", gettext_lazy("By command")
        # By Back up now. It has neither a file nor an error while it waits.
        ASKED = "asked", gettext_lazy("From the console")
        RESTORE = "restore", pgettext_lazy("kind of backup", "Restore")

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
        """In English, since the history stores it."""
        with translation.override(None):
            return f"{self.get_kind_display()} {self.created_at:%Y-%m-%d}"

    @property
    def is_copied(self) -> bool:
        return self.copy_ended_at is not None and not self.copy_error
