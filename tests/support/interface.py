"""Describes what programs can rely on: commands, routes, query parameters, settings and MCP tools.

Run as a script it prints the description as JSON. It imports nothing from `tests`, so that it can
describe another commit's code. MCP tools are described from a server's answer instead.
"""

import ast
import json
import re
from importlib import import_module
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

PACKAGES = ("database", "accounts", "ingest", "productapi", "pulshealth")
# The only addresses in the console that the manual shows.
DOCUMENTED_PAGES = {"admin/", "admin/people/<>/report/"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {}}
MCP_HEADERS = {"MCP-Protocol-Version": "2025-06-18", "Accept": "application/json, text/event-stream"}


def options(parser):
    for action in parser._actions:
        yield from action.option_strings
        for name, inner in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from (name, *(f"{name} {option}" for option in options(inner)))


def commands():
    return {
        name: sorted(options(load_command_class(app, name).create_parser("", name)))
        for name, app in sorted(get_commands().items())
        if app in PACKAGES
    }


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        # This one lists the installed apps.
        elif entry.name != "app_list":
            yield prefix + str(entry.pattern)


def promised(patterns):
    """The documented ones among these routes, without the Python names of their variable parts."""
    plain = {re.sub(r"<[^>]*>", "<>", pattern) for pattern in patterns}
    return {route for route in plain if not route.startswith("admin/") or route in DOCUMENTED_PAGES}


def mcp_tools(answer):
    """From the answer to LIST_TOOLS."""
    return {
        tool["name"]: {
            "parameters": sorted(tool["inputSchema"].get("properties", ())),
            "required": sorted(tool["inputSchema"].get("required", ())),
            "fields": sorted(set(_field_names(tool["outputSchema"]))),
        }
        for tool in answer["result"]["tools"]
    }


def _field_names(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _field_names(part)


def api_parameters():
    paths = import_module("productapi.schema").document()["paths"]
    return {
        f"{method} {path}": sorted(parameter["name"] for parameter in operation.get("parameters", ()))
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def setting_names():
    tree = ast.parse(Path(import_module("pulshealth.settings").__file__).read_text())
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return sorted(call.args[0].value for call in calls if getattr(call.func, "id", "") == "setting")


if __name__ == "__main__":
    django.setup()
    description = {
        "commands": commands(),
        "routes": sorted(promised(routes())),
        "api_parameters": api_parameters(),
        "settings": setting_names(),
    }
    print(json.dumps(description))
