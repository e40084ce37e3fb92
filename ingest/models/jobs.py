from django.db import models
from django.utils.translation import pgettext_lazy

from accounts.models import Person
from ingest import reasons
from ingest.models.fields import link
from ingest.models.imports import Import


class Job(models.Model):
    """Background work, committed in slices. Every kind is safe to restart from its beginning."""

    class Kind(models.TextChoices):
        RECALCULATE = "recut", pgettext_lazy("job", "Recalculate days")
        ERASE = "erase", pgettext_lazy("job", "Delete a person")
        IMPORT = "import", pgettext_lazy("job", "Import")
        UNDO = "undo", pgettext_lazy("job", "Undo an import")
        UNDELETE = "undelete", pgettext_lazy("job", "Restore deleted samples")
        UPGRADE = "upgrade", pgettext_lazy("job", "Update data after an upgrade")

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN = (State.WAITING, State.RUNNING)
    # A failed job is retried until it succeeds, except an import, whose file will not get any better.
    PENDING = models.Q(state__in=OPEN) | (models.Q(state=State.FAILED) & ~models.Q(kind=Kind.IMPORT))

    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    person = link(Person)
    subject = link(Import, null=True)
    percent = models.SmallIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField("created", auto_now_add=True)

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def shown_error(self) -> str:
        return reasons.translated(self.error)
