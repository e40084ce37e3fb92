"""The engine under test, and marks for tests that need one engine only."""

import os

import pytest

POSTGRES = os.environ.get("TEST_DATABASE_URL", "")
only_sqlite = pytest.mark.skipif(bool(POSTGRES), reason="concerns SQLite only")
# For slow tests of something other than the store, such as a proxy or the keyboard.
any_engine = pytest.mark.skipif(bool(POSTGRES), reason="does not depend on the engine")
only_postgres = pytest.mark.skipif(not POSTGRES, reason="needs TEST_DATABASE_URL")
