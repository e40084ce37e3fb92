"""The official MCP client logs in through a real browser."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.engines import any_engine
from tests.support.server import PASSWORD


@pytest.fixture(autouse=True)
def under_a_prefix(server):
    server.env["PULS_PUBLIC_URL"] = f"{server.url}/puls"


@any_engine
def test_from_the_address_to_an_answer(server, page):
    server.admin_session()
    assert upload(server, "shared-sync", ndjson(f.quantity(1234))).ok
    addresses = Queue()

    async def open_url(url):
        addresses.put(url)

    async def ask():
        async with (
            httpx2.AsyncClient(auth=BrowserAuth("Made-up assistant", open_url=open_url)) as http,
            Client(streamable_http_client(f"{server.url}/puls/mcp", http_client=http)) as client,
        ):
            return await client.call_tool("get_metrics", {"types": ["steps"], "end_date": "2024-06-10"})

    # A tab of its own, since it leaves this server for the client's.
    tab = page.context.browser.new_page()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(asyncio.run, asyncio.wait_for(ask(), 90))
        tab.goto(addresses.get(timeout=60))
        tab.fill("[name=username]", "admin")
        tab.fill("[name=password]", PASSWORD)
        tab.get_by_role("button", name="Log in").click()
        tab.get_by_role("button", name="Allow").click()
        assert answer.result().structured_content["metrics"][0]["buckets"][0]["value"] == 1234
    assert "code=" not in server.log.read_text()
