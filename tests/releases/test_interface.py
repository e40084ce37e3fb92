"""A program that follows a release's manual still finds everything that it used."""

import json

import pytest

from tests.support import interface
from tests.support.pinned import FIRST, RELEASES, unpacked
from tests.support.server import bearer


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def released(request):
    return json.loads(unpacked(request.param, "interface.json"))


@pytest.mark.parametrize(("part", "at_least"), [("commands", 9), ("api_parameters", 24)])
def test_flags_and_query_parameters(released, part, at_least):
    now = getattr(interface, part)()
    assert len(released[part]) >= at_least
    for name, then in released[part].items():
        assert set(then) <= set(now[name]), name


def test_routes_and_settings(released):
    routes = interface.promised(released["routes"])
    assert len(routes) >= 30 and len(released["settings"]) >= 15
    assert routes - interface.promised(interface.routes()) == set()
    assert set(released["settings"]) - set(interface.setting_names()) == set()


# The first release had no MCP server.
@pytest.mark.parametrize("release", [one for one in RELEASES if one != FIRST], ids=lambda one: one.name)
def test_mcp_tools_keep_their_parameters_and_fields(release, reader, client):
    headers = bearer(reader.secret) | interface.MCP_HEADERS
    tools = interface.mcp_tools(
        client.post("/mcp", interface.LIST_TOOLS, "application/json", headers=headers).json()
    )
    released = json.loads(unpacked(release, "interface.json"))["mcp_tools"]
    assert len(released) >= 11
    for name, then in released.items():
        assert set(then["parameters"]) <= set(tools[name]["parameters"]), name
        assert set(then["fields"]) <= set(tools[name]["fields"]), name
        assert set(tools[name]["required"]) <= set(then["required"]), name
