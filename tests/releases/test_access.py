"""Who could read what before an upgrade, and who can afterwards."""

import requests

from tests.support import interface
from tests.support.clients import fetch
from tests.support.pinned import THIRD, THIRD_PAGES, install_store
from tests.support.server import bearer
from tests.support.state import wait_for_jobs


def test_a_carer_loses_intimate_data_but_tokens_and_assistants_keep_it(new_server):
    before = install_store(THIRD, new_server)
    # The pinned token has long expired, and was for another port.
    new_server.query(
        f"UPDATE django_mcpz_oauth_accesstoken SET expires_at = '2200-01-01 00:00:00',"
        f" resource = '{new_server.url}/mcp'"
    )
    wait_for_jobs(new_server.start())

    overview = new_server.log_in("carer").get(new_server.url + THIRD_PAGES).text
    assert "Body Weight" in overview and "Menstrual Flow" not in overview
    assert "MenstrualFlow" in fetch(new_server, before["tokens"]["third reader"], "/v1/catalog/types").text
    call = interface.LIST_TOOLS | {"method": "tools/call", "params": {"name": "list_types", "arguments": {}}}
    headers = bearer(before["assistant"]["access"]) | interface.MCP_HEADERS
    assert "menstrual flow" in requests.post(f"{new_server.url}/mcp", json=call, headers=headers).text.lower()
    typed = new_server.query("SELECT identifier FROM pulshealth_alert WHERE code = 'reading'")
    assert set(typed) == {("HKQuantityTypeIdentifierBloodGlucose",)}
