from django.db import models

from accounts.models import Person
from ingest.models.fields import InstantField, link


class Repair(models.Model):
    """One step of `ingest.upgrades` that a person's rows need, and when it ran.

    A row without a person says that the step has been queued for everyone who was here when it was new.
    """

    person = link(Person, null=True)
    step = models.SmallIntegerField()
    # Null while it is waiting.
    done_us = InstantField("done", null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "step"], name="repair_identity")]

    def __str__(self) -> str:
        return f"Step {self.step}"
