"""Treats a person's rows as those of the first release."""

from ingest.upgrades import repairs
from ingest.upgrades.steps import STEPS


def repair_everything(person):
    repairs.queue(person, STEPS)
    repairs.upgrade(person.pk)
