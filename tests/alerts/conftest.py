from contextlib import closing
from datetime import timedelta

import pytest
from django.utils import timezone

from pulshealth.alerts import delivery, rules
from pulshealth.alerts.watcher import Watcher
from pulshealth.models import Channel
from tests.alerts.listeners import Hook


def ago(**length):
    """In epoch milliseconds."""
    return int((timezone.now() - timedelta(**length)).timestamp() * 1000)


def watch():
    """One round of the watcher, in this thread."""
    Watcher().raise_alerts()
    for channel in rules.channels():
        delivery.deliver(channel)


@pytest.fixture
def hook():
    with closing(Hook()) as hook:
        yield hook


@pytest.fixture
def channel(db, hook, settings, monkeypatch):
    """Backups are off and the disk is roomy, so that only a test's own alerts arrive."""
    settings.PULS_BACKUP_KEEP = 0
    monkeypatch.setattr("shutil.disk_usage", lambda folder: (100e9, 0, 100e9))
    return Channel.objects.create(name="Family", url=hook.url, origin="http://home.lan")


@pytest.fixture
def later(monkeypatch):
    """Moves the clock on."""

    def later(**length):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**length))

    return later
