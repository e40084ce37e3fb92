import sys

import pytest
import requests

from productapi.transfers import EXTEND_TIME_LIMIT
from tests.support import factories as f
from tests.support.clients import begin_export, begin_upload, fill_for_export
from tests.support.engines import any_engine
from tests.support.server import ROOT


@pytest.mark.parametrize(
    ("path", "extended"),
    [("/v1/export", 1), ("{}download/", 1), ("{}takeout/", 1), ("{}import/", 1), ("{}", 0), ("/v1/users", 0)],
)
def test_only_transfers_ask_for_more_time(console, person, path, extended):
    calls = []
    response = console.get(
        path.format(f"/admin/people/{person.pk}/"), **{EXTEND_TIME_LIMIT: lambda: calls.append(1)}
    )
    response.streaming and list(response.streaming_content)
    assert len(calls) == extended


@any_engine
def test_a_download_outlasts_the_limit_that_ends_an_upload(server):
    server.start()
    fill_for_export(server)
    server.stop()
    patch = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from pulshealth.server import web_worker as w;"
        "w.REQUEST_SECONDS = 1; from pulshealth.__main__ import main; main()"
    )
    server.program = [sys.executable, "-c", patch]
    connection, download = begin_export(server.start())
    for _ in range(2):
        with begin_upload(server, 1000, b"{") as stalled:
            assert stalled.recv(100) == b""
    assert download.read().count(f.STEPS.encode()) == 16_000
    connection.close()
    assert requests.get(f"{server.url}/healthz").ok
