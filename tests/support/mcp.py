"""Calls the MCP tools over Django's test client."""

from django.test import Client
from jsonschema import validate


def post(reader, method, params, **headers):
    headers = {"Authorization": f"Bearer {reader.secret}", "MCP-Protocol-Version": "2025-06-18", **headers}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return Client().post("/mcp", message, "application/json", headers=headers)


def tools(reader):
    return {tool["name"]: tool for tool in post(reader, "tools/list", {}).json()["result"]["tools"]}


def call(reader, name, **arguments):
    """The answer, checked against its schema and the limit on size, or the text of the error."""
    response = post(reader, "tools/call", {"name": name, "arguments": arguments})
    assert len(response.content) < 31_000
    result = response.json()["result"]
    if result["isError"]:
        assert "unexpectedly" not in result["content"][0]["text"]
        return result["content"][0]["text"]
    validate(result["structuredContent"], tools(reader)[name]["outputSchema"])
    return result["structuredContent"]
