"""Rules, readings that alert, and the watcher."""

from datetime import timedelta

from django.utils import timezone

from ingest import catalog
from pulshealth.alerts import delivery, rules
from pulshealth.alerts.watcher import Watcher
from tests.support import factories as f


def ago(**length):
    """In epoch milliseconds."""
    return int((timezone.now() - timedelta(**length)).timestamp() * 1000)


def watch():
    """One round of the watcher, in this thread."""
    Watcher().raise_alerts()
    for channel in rules.channels():
        delivery.deliver(channel)


def fall(**length):
    return f.quantity(1, ago(**length), type=catalog.FALLS)


def add_rule(console, person, identifier, kind, value, **headers):
    form = {"add": "", "identifier": identifier, "kind": kind, "value": value, "destination": "household"}
    return console.post(f"/admin/people/{person.pk}/alerts/", form, headers=headers)
