from django.db import models

from accounts.models import Person
from ingest.models.fields import link


class TableChoice(models.Model):
    """What was last confirmed in the console for a person's tables with these headers."""

    person = link(Person)
    # A hash of the headers.
    header_key = models.CharField(max_length=64)
    # See `ingest.files.tables.columns.Choices`.
    choices = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "header_key"], name="tablechoice_identity")]

    def __str__(self) -> str:
        return self.header_key
