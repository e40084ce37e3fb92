import os

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.server import fresh_server
from tests import exports
from tests.clients import Phone, Reader
from tests.factories import LoginFactory, PersonFactory

POSTGRES = os.environ.get("TEST_DATABASE_URL", "")
SHARED_TOKENS = {"PULS_TOKEN": "shared-sync", "PULS_API_TOKEN": "shared-read"}
only_sqlite = pytest.mark.skipif(bool(POSTGRES), reason="concerns SQLite only")
# For slow tests, which then do not run a second time.
any_engine = pytest.mark.skipif(bool(POSTGRES), reason="does not depend on the engine")
only_postgres = pytest.mark.skipif(not POSTGRES, reason="needs TEST_DATABASE_URL")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_leftovers_of_other_jobs(settings, monkeypatch, tmp_path_factory):
    """Uploads and retries go by row ids, which the next test uses again."""
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path_factory.mktemp("uploads")
    monkeypatch.setattr("pulshealth.jobs._resting", {})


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
