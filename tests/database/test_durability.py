import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import OperationalError, connection

from database.bulk import execute
from database.sqlite import base
from database.waiting import FileLock
from ingest.store import writing
from tests.support import factories as f
from tests.support.clients import Phone, ndjson
from tests.support.engines import only_sqlite

pytestmark = pytest.mark.django_db(transaction=True)


def test_connection_that_writes_a_batch_is_durable(monkeypatch):
    expected = {
        "sqlite": {"PRAGMA journal_mode": "wal", "PRAGMA synchronous": 2, "PRAGMA fullfsync": 1},
        "postgresql": {
            "SELECT setting || source FROM pg_settings WHERE name = 'synchronous_commit'": "onclient"
        },
    }[connection.vendor]
    seen, finish = {}, writing.Write.save

    def look(write):
        assert connection.in_atomic_block
        seen.update({query: execute(query)[0][0] for query in expected})
        finish(write)

    monkeypatch.setattr(writing.Write, "save", look)
    Phone(f.PersonFactory()).send(f.quantity(1))
    assert seen == expected


@pytest.fixture
def outsider():
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as other:
        yield other


@only_sqlite
def test_busy_database_gives_503_while_reads_go_on(outsider, monkeypatch):
    phone = Phone(f.PersonFactory())
    monkeypatch.setattr(connection, "lock_wait_seconds", 0.05)
    outsider.execute("BEGIN IMMEDIATE")
    assert phone.post(ndjson(f.quantity(1))).status_code == 503
    assert phone.get("/v1/stats").json() == []
    outsider.execute("ROLLBACK")
    assert phone.send(f.quantity(1)) == {"accepted": 1}


@only_sqlite
def test_log_stops_growing_at_its_cap_during_a_long_read(outsider, monkeypatch):
    phone = Phone(f.PersonFactory())
    execute("PRAGMA wal_checkpoint(TRUNCATE)")
    monkeypatch.setattr(base, "CHECKPOINT_BYTES", 200_000)
    monkeypatch.setattr(base, "LOG_CAP_BYTES", 400_000)
    monkeypatch.setattr(base, "READER_WAIT_SECONDS", 0)
    outsider.execute("BEGIN")
    outsider.execute("SELECT COUNT(*) FROM ingest_sample").fetchall()

    statuses = [phone.post(ndjson(f.quantity(1))).status_code for _ in range(12)]
    assert statuses == sorted(statuses)
    assert (statuses[0], statuses[-1]) == (200, 503)
    outsider.execute("ROLLBACK")
    assert phone.send(f.quantity(1)) == {"accepted": 1}


@only_sqlite
def test_no_checkpoint_or_lone_write_passes_the_gate(outsider, monkeypatch):
    person, statements = f.PersonFactory(), []
    monkeypatch.setattr(base, "LOG_IDLE_SECONDS", -1)
    monkeypatch.setattr(connection, "lock_wait_seconds", 0.05)
    connection.connection.set_trace_callback(statements.append)

    def checkpoints():
        connection.empty_idle_log()
        return sum("checkpoint" in statement for statement in statements)

    with closing(FileLock(Path(f"{connection.settings_dict['NAME']}-gate"))) as gate:
        assert gate.take() and checkpoints() == 0
        with pytest.raises(OperationalError):
            person.save()
    outsider.execute("BEGIN IMMEDIATE")
    assert checkpoints() == 0
    outsider.execute("ROLLBACK")
    assert checkpoints() == 1
    connection.connection.set_trace_callback(None)
