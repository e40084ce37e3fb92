from contextlib import closing
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, settings

from pulshealth.models import Channel
from tests.support import exports
from tests.support.clients import Phone, Reader
from tests.support.engines import POSTGRES
from tests.support.factories import LoginFactory, PersonFactory
from tests.support.listeners import Hook, Mailbox
from tests.support.server import fresh_server

SHARED_TOKENS = {"PULS_TOKEN": "shared-sync", "PULS_API_TOKEN": "shared-read"}

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"new_server", "migrated"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def no_leftovers_of_other_jobs(settings, monkeypatch, tmp_path_factory):
    """Uploads and retries go by row ids, which the next test uses again."""
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path_factory.mktemp("uploads")
    monkeypatch.setattr("pulshealth.server.job_worker._resting", {})


@pytest.fixture
def person(db):
    return PersonFactory()


@pytest.fixture
def phone(person):
    return Phone(person)


@pytest.fixture
def reader(person):
    return Reader(person)


@pytest.fixture
def load(person, tmp_path):
    """Imports an export of these elements for `person`."""

    def load(*elements, files=None):
        return exports.import_path(person, exports.export_zip(tmp_path, exports.xml(*elements), files=files))

    return load


@pytest.fixture
def console(db, client):
    """A browser-less client, logged in as an admin."""
    client.force_login(LoginFactory(is_superuser=True))
    return client


@pytest.fixture
def new_server():
    """A real server that has never run, on the engine under test. The test starts it."""
    with fresh_server(POSTGRES, **SHARED_TOKENS) as server:
        yield server


@pytest.fixture(scope="session")
def migrated():
    with fresh_server(POSTGRES) as server:
        server.command("migrate")
        yield server


@pytest.fixture
def server(migrated):
    """The same, but its empty tables are copied, which is seconds quicker than migrating."""
    with fresh_server(POSTGRES, migrated, **SHARED_TOKENS) as server:
        yield server


@pytest.fixture
def hook():
    with closing(Hook()) as hook:
        yield hook


@pytest.fixture
def mailbox():
    mailbox = Mailbox()
    yield mailbox
    mailbox.server.stop()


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


@pytest.fixture
def no_daily_backup(settings):
    settings.PULS_BACKUP_KEEP = 0
