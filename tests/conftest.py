import os

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.server import fresh_server
from tests import exports
from tests.clients import Phone, Reader
from tests.factories import LoginFactory, PersonFactory

POSTGRES = os.environ.get("TEST_DATABASE_URL", "")
only_sqlite = pytest.mark.skipif(bool(POSTGRES), reason="concerns SQLite only")
only_postgres = pytest.mark.skipif(not POSTGRES, reason="needs TEST_DATABASE_URL")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
def server():
    """A real server on a new store of the engine under test. The test starts it."""
    with fresh_server(POSTGRES, PULS_TOKEN="shared-sync", PULS_API_TOKEN="shared-read") as server:
        yield server
