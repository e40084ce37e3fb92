from http.client import IncompleteRead

import pytest

from tests.support import factories as f
from tests.support.clients import begin_export, fetch, fill_for_export, ndjson, upload
from tests.support.state import eventually

SMALL = {"dataset": "sleep", "format": "csv", "start": 1, "end": 2}


def test_slots_slow_readers_and_a_failure_in_mid_stream(server):
    server.start()
    fill_for_export(server)
    (first, abandoned), (second, download) = begin_export(server), begin_export(server)
    assert {fetch(server, "shared-read", "/v1/export", **SMALL).status_code for _ in range(6)} == {503}
    assert upload(server, "shared-sync", ndjson(f.quantity(1))).ok

    abandoned.close()
    first.close()
    eventually(lambda: fetch(server, "shared-read", "/v1/export", **SMALL).ok)

    server.query("ALTER TABLE ingest_sample RENAME TO elsewhere")
    with pytest.raises(IncompleteRead):
        download.read()
    second.close()
