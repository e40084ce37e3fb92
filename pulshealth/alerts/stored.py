"""Converts between an alert's columns and its typed facts."""

from typing import Any

import msgspec

from ingest.catalog import units
from productapi.text import alerts
from productapi.text.alerts.facts import Facts, Reading
from pulshealth.models import Alert


def columns(about: Facts) -> dict[str, Any]:
    fields = msgspec.to_builtins(about)
    return {"code": fields.pop("code"), "facts": fields}


def facts_of(alert: Alert) -> Facts:
    about: Facts = msgspec.convert({**(alert.facts or {}), "code": alert.code}, Facts)
    return about


def reading_of(alert: Alert) -> Reading:
    """For an alert whose code is "reading"."""
    return msgspec.convert(alert.facts, Reading)


def words_of(alert: Alert, choice: units.Choice | None = None) -> alerts.Words:
    """The alert for the current reader. Nothing about the server has a time of day, and so needs no zone."""
    zone = alert.person.zone if alert.person else "UTC"
    return alerts.words(facts_of(alert), zone, choice)
